#include "waits/awaits.h"

#include "lookup.h"
#include "methods.h"
#include "stacks.h"
#include "studies/objects.h"
#include "support.h"
#include "task_phases.h"

enum { MOST_FRAMES = 128, MOST_TASKS = 16, MOST_CALLBACKS = 4, MOST_FUTURES_BETWEEN = 3 };

static PyTypeObject *task_class, *future_class;
static PyObject *get_coro, *get_context, *done, *waiter, *callbacks;

static PyTypeObject *class_named(const char *name) {
    PyObject *class = attribute_of_module("_asyncio", name);
    return class && PyType_Check(class) ? (PyTypeObject *)Py_NewRef(class) : NULL;
}

bool awaits_prepare(void) {
    if (!task_class && (future_class = class_named("Future")) &&
        (task_class = class_named("Task"))) {
        get_coro = lookup_in_class(task_class, "get_coro");
        get_context = lookup_in_class(task_class, "get_context");
        done = lookup_in_class(task_class, "done");
        waiter = lookup_in_class(task_class, "_fut_waiter");
        callbacks = lookup_in_class(future_class, "_callbacks");
    }
    return get_coro && get_context && done && waiter && callbacks;
}

/* These two give a value that the object holds, so it is borrowed. None stands for a failure. */
static PyObject *held(PyObject *value) {
    if (!value) {
        PyErr_Clear();
        return Py_None;
    }
    Py_DECREF(value);
    return value;
}

static PyObject *read_field(PyObject *descriptor, PyObject *object) {
    return Py_TYPE(descriptor)->tp_descr_get(descriptor, object, (PyObject *)Py_TYPE(object));
}

bool is_task(PyObject *object) {
    return object && PyObject_TypeCheck(object, task_class);
}

bool task_is_done(PyObject *task) {
    return held(PyObject_CallOneArg(done, task)) != Py_False;
}

/* CPython's small wrappers keep what they wrap in their first field. */
static PyObject *wrapped_by(PyObject *wrapper) {
    return *(PyObject **)(wrapper + 1);
}

PyObject *task_of_callback(PyObject *callback) {
    PyObject *task = PyCFunction_Check(callback) ? ((PyCFunctionObject *)callback)->m_self
                     : strcmp(Py_TYPE(callback)->tp_name, "_asyncio.TaskStepMethWrapper") == 0
                         ? wrapped_by(callback)
                         : NULL;
    return is_task(task) ? task : NULL;
}

static PyObject *task_awaiting(PyObject *future, int futures_between);

/* gather and wait give each task a closure, which holds the future that their caller awaits. */
static PyObject *task_behind(PyObject *callback, int futures_between) {
    if (PyMethod_Check(callback)) {
        PyObject *parent = object_attribute(PyMethod_GET_SELF(callback), "_parent_task");
        return is_task(parent) ? parent : NULL;
    }
    PyObject *cells = PyFunction_Check(callback) ? PyFunction_GET_CLOSURE(callback) : NULL;
    for (Py_ssize_t i = 0;
         cells && futures_between < MOST_FUTURES_BETWEEN && i < PyTuple_GET_SIZE(cells); i++) {
        PyObject *value = PyCell_GET(PyTuple_GET_ITEM(cells, i));
        if (value && PyObject_TypeCheck(value, future_class) && !is_task(value))
            return task_awaiting(value, futures_between + 1);
    }
    return task_of_callback(callback);
}

static PyObject *task_awaiting(PyObject *future, int futures_between) {
    PyObject *pairs = read_field(callbacks, future);
    PyObject *task = NULL;
    Py_ssize_t count = pairs && PyList_Check(pairs) ? PyList_GET_SIZE(pairs) : 0;
    for (Py_ssize_t i = 0; !task && i < Py_MIN(count, MOST_CALLBACKS); i++)
        task = task_behind(PyTuple_GET_ITEM(PyList_GET_ITEM(pairs, i), 0), futures_between);
    Py_XDECREF(pairs);
    PyErr_Clear();
    return task;
}

struct chain {
    jitstat_site sites[MOST_FRAMES];
    size_t depth;
    PyCodeObject *innermost, *outermost;
};

static const char *attribute_of_awaited(PyObject *awaitable) {
    return PyCoro_CheckExact(awaitable)       ? "cr_await"
           : PyGen_CheckExact(awaitable)      ? "gi_yieldfrom"
           : PyAsyncGen_CheckExact(awaitable) ? "ag_await"
                                              : NULL;
}

/* Innermost first. A chain that is too long loses its inner frames. */
static void push_awaits(struct chain *chain, PyObject *awaitable, size_t outer_frames) {
    const char *class = Py_TYPE(awaitable)->tp_name;
    if (strcmp(class, "async_generator_asend") == 0 || strcmp(class, "coroutine_wrapper") == 0)
        awaitable = wrapped_by(awaitable);
    const char *attribute = attribute_of_awaited(awaitable);
    const vm_frame *frame = attribute ? vm_suspended_frame(awaitable) : NULL;
    if (!frame || chain->depth + outer_frames == MOST_FRAMES)
        return;
    push_awaits(chain, held(PyObject_GetAttrString(awaitable, attribute)), outer_frames + 1);
    PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    struct method *method = method_of(code);
    struct decoded decoded;
    uint32_t unit;
    if (!method || !frame_unit(NULL, frame, code, &unit) || !decode_at(NULL, code, unit, &decoded))
        return;
    chain->sites[chain->depth++] = jitstat_define_line(method_handle(method), decoded.line);
    chain->innermost = chain->innermost ? chain->innermost : code;
    chain->outermost = code;
}

static bool awaits_tasks(PyObject *task, const PyCodeObject *innermost) {
    PyObject *future = held(read_field(waiter, task));
    PyObject *children = strcmp(Py_TYPE(future)->tp_name, "_GatheringFuture") == 0
                             ? object_attribute(future, "_children")
                             : NULL;
    const char *name = plain_text(innermost->co_qualname);
    return is_task(future) ||
           (children && PyList_Check(children) && PyList_GET_SIZE(children) > 0 &&
            is_task(PyList_GET_ITEM(children, 0))) ||
           (unit_is_standard(plain_text(innermost->co_filename)) &&
            (strcmp(name, "_wait") == 0 || strncmp(name, "TaskGroup.", 10) == 0));
}

void awaits_record(PyObject *task, uint64_t nanoseconds) {
    struct chain chain = {.depth = 0};
    push_awaits(&chain, held(PyObject_CallOneArg(get_coro, task)), 0);
    if (chain.depth == 0 || awaits_tasks(task, chain.innermost))
        return;
    char name[JITSTAT_SAMPLE_TEXT + 1];
    snprintf(name, sizeof name, "task %s", plain_text(chain.outermost->co_qualname));
    jitstat_phase phases[JITSTAT_SAMPLE_PHASES];
    size_t phase_count =
        task_phases_of(NULL, held(PyObject_CallOneArg(get_context, task)), phases, 0);
    for (int count = 0; count < MOST_TASKS && (task = task_awaiting(task, 0)); count++)
        push_awaits(&chain, held(PyObject_CallOneArg(get_coro, task)), 0);
    jitstat_add_sample_as(&(jitstat_sample_info){.measure = JITSTAT_WAITING,
                                                 .amount = (int64_t)nanoseconds,
                                                 .stack = chain.sites,
                                                 .depth = chain.depth,
                                                 .wait = JITSTAT_WAIT_AWAIT,
                                                 .thread_name = name,
                                                 .phases = phases,
                                                 .phase_count = phase_count});
}
