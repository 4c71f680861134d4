#include "events.h"

#include "activations.h"
#include "phases.h"
#include "types.h"

/* Events are given up in the order that they get this hot, so the costliest have first choice. */
enum { HOT_JUMP = 64 };

static bool records_types;
static bool jit_may_run;
static PyObject *disable;

#define CALLBACK(name)                                                                             \
    static PyObject *name(PyObject *Py_UNUSED(self), PyObject *const *arguments,                   \
                          size_t Py_UNUSED(count), PyObject *Py_UNUSED(keywords))

static uint32_t unit_at(PyObject *offset) {
    return (uint32_t)PyUnstable_Long_CompactValue((PyLongObject *)offset) / sizeof(_Py_CODEUNIT);
}

enum entry { STARTED, RESUMED };

static void enter_call(struct activation *activation, jitstat_site from, enum entry entry) {
    struct method *method = activation->method;
    if (entry == STARTED) {
        activation->arguments = arguments_of(activation->frame);
    } else {
        uintptr_t key = (uintptr_t)activation->frame;
        activation->arguments.index = (uint32_t)map_get(&method->paused_arguments, key).number;
        map_remove(&method->paused_arguments, key);
    }
    activation->call = jitstat_enter(&(jitstat_call){.method = method_handle(method),
                                                     .arguments = activation->arguments,
                                                     .from = from,
                                                     .resumed = entry == RESUMED});
}

/* Cython announces its functions, but gives them no frame: the running one is their caller's. */
static inline bool has_frame(const PyObject *code, const vm_frame *frame) {
    return __builtin_expect(frame && vm_frame_executable(frame) == code, 1);
}

/* The activation that an event of this code is about, or NULL. */
static inline struct activation *subject(const PyObject *code) {
    const vm_frame *frame = vm_running_frame();
    return has_frame(code, frame) ? activation_of(frame) : NULL;
}

__attribute__((noinline)) static void count_call_without_frame(PyObject *code,
                                                               const vm_frame *outer) {
    struct activation *caller = outer ? activation_of(outer) : NULL;
    jitstat_site from = caller ? activation_catch_up(caller) : (jitstat_site){0};
    struct method *method = PyCode_Check(code) ? method_of((PyCodeObject *)code) : NULL;
    if (method)
        jitstat_leave(
            jitstat_enter(&(jitstat_call){.method = method_handle(method), .from = from}));
}

/* The caller is counted first, because the callee may run the same sites. */
static inline __attribute__((always_inline)) void enter(PyObject *code, position start,
                                                        enum entry entry) {
    const vm_frame *frame = vm_running_frame();
    if (!has_frame(code, frame)) {
        if (records_types && entry == STARTED)
            count_call_without_frame(code, frame);
        return;
    }
    struct activation *caller = activation_above(frame);
    jitstat_site from = caller ? activation_catch_up(caller) : (jitstat_site){0};
    struct activation *activation = activation_push(frame, (PyCodeObject *)code, start);
    if (activation && activation->method->is_import)
        activation->import = phases_begin_import(vm_frame_local(frame, 0));
    if (activation && records_types)
        enter_call(activation, from, entry);
}

static inline void leave(const struct activation *activation) {
    if (activation->import.index != 0)
        jitstat_end(activation->import);
    if (records_types)
        jitstat_leave(activation->call);
    activation_pop();
}

CALLBACK(on_start) {
    enter(arguments[0], after_unit(unit_at(arguments[1])), STARTED);
    Py_RETURN_NONE;
}

CALLBACK(on_resume) {
    enter(arguments[0], after_unit(unit_at(arguments[1])), RESUMED);
    Py_RETURN_NONE;
}

CALLBACK(on_throw) {
    enter(arguments[0], NOWHERE, RESUMED);
    Py_RETURN_NONE;
}

CALLBACK(on_return) {
    struct activation *activation = subject(arguments[0]);
    if (activation) {
        activation_count(activation, unit_at(arguments[1]));
        leave(activation);
    }
    Py_RETURN_NONE;
}

CALLBACK(on_yield) {
    struct activation *activation = subject(arguments[0]);
    if (activation) {
        activation_count(activation, unit_at(arguments[1]));
        if (records_types)
            map_put_number(&activation->method->paused_arguments, (uintptr_t)activation->frame,
                           activation->arguments.index);
        leave(activation);
    }
    Py_RETURN_NONE;
}

/* Longer paths would leave more receivers overwritten. A loop with no event could be compiled by
 * the JIT, whose misses move no counter. */
__attribute__((noinline)) static bool give_up_event(struct flow *flow, uint32_t unit) {
    uint32_t instruction = flow_find(flow, unit);
    if (records_types || (jit_may_run && flow->instructions[instruction].opcode == JUMP_BACKWARD))
        return false;
    return flow_silence(flow, instruction);
}

/* From 3.14 the end of a loop names the loop's head as its source, so the frame is asked. */
CALLBACK(on_jump) {
    struct activation *activation = subject(arguments[0]);
    if (!activation)
        Py_RETURN_NONE;
    uint32_t unit = PYTHON_AT_LEAST(14) ? activation_unit(activation) : unit_at(arguments[1]);
    struct path *path = activation_count(activation, unit);
    activation->counted = before_unit(unit_at(arguments[2]));
    activation->jumped_from = unit;
    if (++path->jumps == HOT_JUMP && give_up_event(&activation->method->flow, unit))
        return Py_NewRef(disable);
    Py_RETURN_NONE;
}

/* 3.12 looks for signals after a backward jump, and later versions before it. */
static void count_to_raise(struct activation *activation) {
    uint32_t unit = activation_unit(activation);
    bool after_jump = !PYTHON_AT_LEAST(13) && unit == activation->jumped_from &&
                      flow_opcode_at(&activation->method->flow, unit) == JUMP_BACKWARD;
    if (!after_jump)
        activation_count(activation, unit);
}

/* The frame already points back at the first raise, so only the event says where this one is. */
CALLBACK(on_reraise) {
    struct activation *activation = subject(arguments[0]);
    if (activation) {
        activation_count(activation, unit_at(arguments[1]));
        activation->counted = NOWHERE;
    }
    Py_RETURN_NONE;
}

/* A signal's exception can come as a generator resumes, before the event that says so. */
CALLBACK(on_handled) {
    position handler = before_unit(unit_at(arguments[1]));
    struct activation *activation = subject(arguments[0]);
    if (activation) {
        count_to_raise(activation);
        activation->counted = handler;
        activation->jumped_from = NO_JUMP;
    } else {
        enter(arguments[0], handler, RESUMED);
    }
    Py_RETURN_NONE;
}

CALLBACK(on_unwind) {
    struct activation *activation = subject(arguments[0]);
    if (activation) {
        count_to_raise(activation);
        leave(activation);
    }
    Py_RETURN_NONE;
}

/* Any further event, such as CALL or BRANCH_LEFT, would undo the specialisation being measured. */
static const struct {
    const char *event;
    vectorcallfunc function;
} handlers[] = {
    {"PY_START", on_start},  {"PY_RESUME", on_resume},
    {"PY_THROW", on_throw},  {"PY_RETURN", on_return},
    {"PY_YIELD", on_yield},  {"PY_UNWIND", on_unwind},
    {"RERAISE", on_reraise}, {"EXCEPTION_HANDLED", on_handled},
    {"JUMP", on_jump},       {PYTHON_AT_LEAST(14) ? "BRANCH_RIGHT" : "BRANCH", on_jump},
};

/* Unlike a built-in function, it is called with no checks, and even at the recursion limit. */
struct callback {
    PyObject base;
    vectorcallfunc function;
};

static PyTypeObject callback_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "jitstat.callback",
    .tp_basicsize = sizeof(struct callback),
    .tp_vectorcall_offset = offsetof(struct callback, function),
    .tp_call = PyVectorcall_Call,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
};

static bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

/* Ids 3 and 4 are set aside for no one, so debuggers, coverage and cProfile keep theirs. */
static int claim_tool(PyObject *monitoring) {
    if (succeeded(PyObject_CallMethod(monitoring, "use_tool_id", "is", 4, "jitstat")))
        return 4;
    PyErr_Clear();
    return succeeded(PyObject_CallMethod(monitoring, "use_tool_id", "is", 3, "jitstat")) ? 3 : -1;
}

/* Returns the event's bit, or -1. */
static long subscribe(PyObject *monitoring, int tool, const char *name, vectorcallfunc function) {
    PyObject *events = PyObject_GetAttrString(monitoring, "events");
    PyObject *event = events ? PyObject_GetAttrString(events, name) : NULL;
    struct callback *callback = event ? PyObject_New(struct callback, &callback_type) : NULL;
    long bit = -1;
    if (callback) {
        callback->function = function;
        if (succeeded(
                PyObject_CallMethod(monitoring, "register_callback", "iON", tool, event, callback)))
            bit = PyLong_AsLong(event);
    }
    Py_XDECREF(event);
    Py_XDECREF(events);
    return bit;
}

/* 3.13 has no way to ask. */
static bool may_jit_run(void) {
    PyObject *jit = PySys_GetObject("_jit");
    PyObject *enabled = jit ? PyObject_CallMethod(jit, "is_enabled", NULL) : NULL;
    bool may_run = PYTHON_AT_LEAST(13) && enabled != Py_False;
    Py_XDECREF(enabled);
    PyErr_Clear();
    return may_run;
}

bool events_start(bool with_types) {
    records_types = with_types;
    jit_may_run = may_jit_run();
    paths_start(with_types);
    PyObject *monitoring = PySys_GetObject("monitoring");
    disable = PyObject_GetAttrString(monitoring, "DISABLE");
    int tool = disable && PyType_Ready(&callback_type) == 0 ? claim_tool(monitoring) : -1;
    long events = tool < 0 ? -1 : 0;
    for (size_t i = 0; events >= 0 && i < sizeof handlers / sizeof *handlers; i++)
        events |= subscribe(monitoring, tool, handlers[i].event, handlers[i].function);
    return events >= 0 &&
           succeeded(PyObject_CallMethod(monitoring, "set_events", "il", tool, events));
}
