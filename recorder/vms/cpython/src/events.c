#include "events.h"

#include "activations.h"
#include "exceptions.h"
#include "monitoring.h"
#include "phases.h"
#include "studies/watch.h"
#include "support.h"
#include "types.h"
#include "waits/queries.h"
#include "waits/tasks.h"

/* Events are given up in the order that they get this hot, so the costliest have first choice. */
enum { HOT_JUMP = 64 };

enum { EVENTS_BETWEEN_CALLS = 32 };

static struct event_options options;
static void (*now_and_then)(void);
static unsigned events_to_go;

/* Only starts and jumps come here, for no program can run long without one of them. */
static inline PyObject *end_event(void) {
    if (__builtin_expect(--events_to_go == 0, 0)) {
        events_to_go = EVENTS_BETWEEN_CALLS;
        now_and_then();
    }
    Py_RETURN_NONE;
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
static inline struct activation *activation_for(const PyObject *code) {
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

__attribute__((noinline)) static void enter_special(struct activation *activation,
                                                    const struct activation *caller) {
    enum role role = activation->method->role;
    if (role == IMPORTER && !options.is_in_windows)
        activation->import = phases_begin_import(vm_frame_local(activation->frame, 0));
    else if (role != IMPORTER && caller && caller->counted != NOWHERE)
        method_suspect_caller(caller->method, caller->counted / 2, role);
}

/* The caller is counted first, because the callee may run the same sites. */
static inline __attribute__((always_inline)) void enter(PyObject *code, position start,
                                                        enum entry entry) {
    const vm_frame *frame = vm_running_frame();
    if (!has_frame(code, frame)) {
        if (options.with_types && entry == STARTED)
            count_call_without_frame(code, frame);
        return;
    }
    struct activation *caller = activation_above(frame);
    jitstat_site from = caller ? activation_catch_up(caller) : (jitstat_site){0};
    struct activation *activation = activation_push(frame, (PyCodeObject *)code, start);
    if (activation && __builtin_expect(activation->method->role != PLAIN_METHOD, 0))
        enter_special(activation, caller);
    if (activation && options.with_types)
        enter_call(activation, from, entry);
}

static inline void leave(const struct activation *activation) {
    if (activation->import.index != 0)
        jitstat_end(activation->import);
    if (options.with_types)
        jitstat_leave(activation->call);
    activation_pop();
}

/* In a profile, some code raises events outside windows too. Returns whether to count this one. */
__attribute__((noinline)) static bool tell_listeners(PyObject *code, enum call_event event,
                                                     PyObject *value) {
    struct method *method = map_get(&all_methods, (uintptr_t)code).pointer;
    if (method && method->events[FOR_WAITS] != 0 && has_frame(code, vm_running_frame())) {
        if (event == CALL_STARTS)
            queries_see_call(method, vm_running_frame());
        if (event == CALL_STARTS || event == CALL_RETURNS)
            tasks_see_call(method, vm_running_frame(), event == CALL_RETURNS);
    }
    if (method && method->studies)
        watch_call(method, event, value, monitoring_has_global_events);
    return monitoring_has_global_events;
}

static inline bool is_counted(PyObject *const *arguments, enum call_event event) {
    bool has_value = event == CALL_YIELDS || event == CALL_RETURNS;
    return !options.is_in_windows ||
           tell_listeners(arguments[0], event, has_value ? arguments[2] : NULL);
}

CALLBACK(on_start) {
    if (!is_counted(arguments, CALL_STARTS))
        Py_RETURN_NONE;
    enter(arguments[0], after_unit(unit_at(arguments[1])), STARTED);
    return end_event();
}

CALLBACK(on_resume) {
    if (is_counted(arguments, CALL_RESUMES))
        enter(arguments[0], after_unit(unit_at(arguments[1])), RESUMED);
    Py_RETURN_NONE;
}

CALLBACK(on_throw) {
    enter(arguments[0], NOWHERE, RESUMED);
    Py_RETURN_NONE;
}

CALLBACK(on_return) {
    struct activation *activation =
        is_counted(arguments, CALL_RETURNS) ? activation_for(arguments[0]) : NULL;
    if (activation) {
        activation_count(activation, unit_at(arguments[1]));
        leave(activation);
    }
    Py_RETURN_NONE;
}

CALLBACK(on_yield) {
    struct activation *activation =
        is_counted(arguments, CALL_YIELDS) ? activation_for(arguments[0]) : NULL;
    if (activation) {
        activation_count(activation, unit_at(arguments[1]));
        if (options.with_types)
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
    bool jit_may_run = PY_MINOR_VERSION == 13 || is_jit_on();
    if (is_jit_on() && !options.is_in_windows)
        jitstat_notice("Exact counting keeps CPython's JIT from running. Use --profile to see it.");
    if (options.with_types || options.is_in_windows ||
        (jit_may_run && flow->instructions[instruction].opcode == JUMP_BACKWARD))
        return false;
    return flow_silence(flow, instruction);
}

/* From 3.14 the end of a loop names the loop's head as its source, so the frame is asked. */
CALLBACK(on_jump) {
    struct activation *activation = activation_for(arguments[0]);
    if (!activation)
        return end_event();
    uint32_t unit = PYTHON_AT_LEAST(14) ? activation_unit(activation) : unit_at(arguments[1]);
    struct path *path = activation_count(activation, unit);
    activation->counted = before_unit(unit_at(arguments[2]));
    activation->jumped_from = unit;
    if (++path->jumps == HOT_JUMP && give_up_event(&activation->method->flow, unit))
        return monitoring_disable();
    return end_event();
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
    struct activation *activation = activation_for(arguments[0]);
    if (activation) {
        activation_count(activation, unit_at(arguments[1]));
        activation->counted = NOWHERE;
    }
    Py_RETURN_NONE;
}

/* A signal's exception can come as a generator resumes, before the event that says so. */
CALLBACK(on_handled) {
    position handler = before_unit(unit_at(arguments[1]));
    struct activation *activation = activation_for(arguments[0]);
    if (activation) {
        count_to_raise(activation);
        if (options.is_in_windows)
            exceptions_count(activation->method, activation_unit(activation), unit_at(arguments[1]),
                             arguments[2]);
        activation->counted = handler;
        activation->jumped_from = NO_JUMP;
    } else {
        enter(arguments[0], handler, RESUMED);
    }
    Py_RETURN_NONE;
}

CALLBACK(on_unwind) {
    struct activation *activation = activation_for(arguments[0]);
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

static long all_events;

bool events_start(struct event_options wanted) {
    options = wanted;
    paths_start(options.with_types);
    all_events = 0;
    for (size_t i = 0; all_events >= 0 && i < sizeof handlers / sizeof *handlers; i++)
        all_events |= monitoring_subscribe(handlers[i].event, handlers[i].function);
    return all_events >= 0;
}

void events_follow(void (*function)(void)) {
    now_and_then = function;
    events_to_go = EVENTS_BETWEEN_CALLS;
    methods_forget_states();
    monitoring_set_events(all_events);
}

void events_ignore(void) {
    monitoring_set_events(0);
}
