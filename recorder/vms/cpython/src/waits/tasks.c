#include "waits/tasks.h"

#include "lookup.h"
#include "monitoring.h"
#include "own_work.h"
#include "support.h"
#include "waits/awaits.h"
#include "waits/stalls.h"

/* A wait shorter than the grain is recorded only by chance, and then weighs the whole grain. The
 * grain adapts, to keep to about RECORDS_IN_ROUND in each round. */
enum { FINEST_GRAIN_NS = MS / 8, ROUND_NS = 100 * MS, RECORDS_IN_ROUND = 100 };

struct task {
    PyObject *reference;   /* a weak one */
    uint64_t suspended_at; /* 0 while it runs */
};

static const PyCodeObject *runner;
static PyTypeObject *handle_class;
static Py_ssize_t callback_offset;
static struct map tasks;
static uint64_t grain = FINEST_GRAIN_NS;

static _Thread_local uint64_t step_began;

static PyObject *referent(const struct task *task) {
    PyObject *object = ((PyWeakReference *)task->reference)->wr_object;
    return object != Py_None && Py_REFCNT(object) > 0 ? object : NULL;
}

static void free_task(void *task) {
    Py_XDECREF(((struct task *)task)->reference);
    free(task);
}

static void forget(uintptr_t address) {
    struct task *task = map_get(&tasks, address).pointer;
    if (task) {
        map_remove(&tasks, address);
        free_task(task);
    }
}

/* A task that was dropped unfinished leaves its entry to whichever has its address next. */
static struct task *entry_of(PyObject *object) {
    struct task *task = map_get(&tasks, (uintptr_t)object).pointer;
    return task && referent(task) == object ? task : NULL;
}

static void suspend(PyObject *object, uint64_t now) {
    struct task *task = entry_of(object);
    if (!task) {
        forget((uintptr_t)object);
        PyObject *reference = PyWeakref_NewRef(object, NULL);
        if (!reference || !(task = map_add(&tasks, (uintptr_t)object, sizeof *task))) {
            Py_XDECREF(reference);
            PyErr_Clear();
            return;
        }
        task->reference = reference;
    }
    task->suspended_at = now;
}

static void adapt_grain(uint64_t now) {
    static uint64_t round_began, records;
    bool is_over = now - round_began > ROUND_NS;
    if (++records < RECORDS_IN_ROUND && !is_over)
        return;
    if (!is_over)
        grain *= 2;
    else if (records < RECORDS_IN_ROUND / 2)
        grain = Py_MAX(grain / 2, FINEST_GRAIN_NS);
    round_began = now;
    records = 0;
}

static void record_wait(PyObject *object, const struct task *task, uint64_t now) {
    static uint64_t chance;
    uint64_t waited = now - task->suspended_at;
    chance = mix(chance, now);
    if (task->suspended_at == 0 || (waited < grain && (chance >> 16) % grain >= waited))
        return;
    own_work_begin();
    awaits_record(object, Py_MAX(waited, grain));
    adapt_grain(now);
    own_work_end("waits");
}

static void begin_step(PyObject *object) {
    step_began = read_clock(CLOCK_MONOTONIC);
    struct task *task = object ? entry_of(object) : NULL;
    if (task) {
        record_wait(object, task, step_began);
        task->suspended_at = 0;
    }
}

static void end_step(PyObject *object) {
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    if (step_began != 0)
        stalls_judge(step_began, now, tasks.count - (object && entry_of(object)));
    step_began = 0;
    if (object && task_is_done(object))
        forget((uintptr_t)object);
    else if (object)
        suspend(object, now);
}

/* The task is held from the start of its step, since Handle._run lets go of it before it returns.
 */
void tasks_see_call(const struct method *method, const vm_frame *frame, bool is_return) {
    static _Thread_local PyObject *running;
    if (method->code != runner)
        return;
    PyObject *earlier = running;
    running = NULL;
    if (is_return) {
        end_step(earlier);
    } else {
        PyObject *handle = vm_frame_local(frame, 0);
        PyObject *callback = PyObject_TypeCheck(handle, handle_class)
                                 ? *(PyObject **)((char *)handle + callback_offset)
                                 : NULL;
        running = Py_XNewRef(callback ? task_of_callback(callback) : NULL);
        begin_step(running);
    }
    Py_XDECREF(earlier);
}

void tasks_catch_up(void) {
    enum { MOST_SWEPT = 256 };
    uintptr_t dropped[MOST_SWEPT];
    size_t count = 0;
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    for (struct map_slot *slot = NULL; (slot = map_next(&tasks, slot));) {
        struct task *task = slot->value.pointer;
        if (!referent(task) && count < MOST_SWEPT) {
            dropped[count++] = slot->key;
        } else if (referent(task) && task->suspended_at != 0) {
            record_wait(referent(task), task, now);
            task->suspended_at = now;
        }
    }
    while (count > 0)
        forget(dropped[--count]);
}

static int adopt(PyObject *object, void *now) {
    if (is_task(object) && !task_is_done(object))
        suspend(object, *(uint64_t *)now);
    return 1;
}

void tasks_look_for_asyncio(bool were_running) {
    PyObject *class = runner ? NULL : attribute_of_module("asyncio.events", "Handle");
    if (!class || !PyType_Check(class) || !awaits_prepare())
        return;
    PyObject *function = lookup_hook((PyTypeObject *)class, "_run");
    PyObject *slot = lookup_in_class((PyTypeObject *)class, "_callback");
    struct method *method = function && slot && Py_IS_TYPE(slot, &PyMemberDescr_Type)
                                ? method_of((PyCodeObject *)PyFunction_GET_CODE(function))
                                : NULL;
    if (!method || method->owner != STANDARD_CODE)
        return;
    runner = method->code;
    Py_XSETREF(handle_class, (PyTypeObject *)Py_NewRef(class));
    callback_offset = ((PyMemberDescrObject *)slot)->d_member->offset;
    method_listen(method, FOR_WAITS, START_EVENT | RETURN_EVENT, false);
    stalls_are_wanted = true;
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    if (were_running)
        PyUnstable_GC_VisitObjects(adopt, &now);
}

void tasks_clear(void) {
    map_clear(&tasks, free_task);
    runner = NULL;
    stalls_are_wanted = false;
}
