/* A run that ends by an exception raises no event, so it stays open. The next run in a frame at the
 * same address replaces it, and the end of the burst drops it. */
#include "studies/watch.h"

#include "monitoring.h"
#include "studies/runs.h"
#include "support.h"

enum {
    CPU_NS_FOR_EACH_NS = 40,
    MOST_OPEN_RUNS = 12,
    /* A burst needs a few runs in a row, and may go into debt to see them end. */
    FEWEST_RUNS = 3,
    LEAST_CREDIT_NS = 40 * 1000,
    MOST_CREDIT_NS = 400 * 1000,
    MOST_DEBT_NS = 600 * 1000,
    /* What CPython spends, which no clock of ours sees. */
    EVENT_NS = 80,
    NS_TO_INSTRUMENT_CALLS = 15,
    NS_TO_INSTRUMENT_INSTRUCTION = 150,
    /* A look that took longer was interrupted. */
    LONGEST_LOOK_NS = 100 * 1000,
};

static volatile bool is_busy;
static uint64_t look_began;
static uint64_t time_looking;

bool watch_is_busy(void) {
    return is_busy;
}

/* Both return the program's clock, which stands still between them. */
static uint64_t begin_look(void) {
    is_busy = true;
    look_began = read_clock(CLOCK_MONOTONIC);
    return look_began - time_looking;
}

static void end_look(struct study *study) {
    uint64_t spent = read_clock(CLOCK_MONOTONIC) - look_began;
    time_looking += spent;
    study->credit -= (int64_t)Py_MIN(spent, LONGEST_LOOK_NS);
    is_busy = false;
}

static long events_wanted(const struct method *method) {
    long events = 0;
    for (const struct study *study = method->studies; study; study = study->next)
        if (study->is_watched)
            events |= study->subject == WHOLE_FUNCTION ? CALL_EVENTS : INSTRUCTION_EVENT;
    return events;
}

/* An instruction's events are given up one by one, which spares the rest of its code. */
void watch_end_burst(struct study *study) {
    bool had_calls = study->is_watched && study->subject == WHOLE_FUNCTION;
    study->is_watched = false;
    study->open_count = 0;
    if (had_calls && study->method)
        method_listen(study->method, FOR_STUDIES, study->method->events[FOR_STUDIES] & ~CALL_EVENTS,
                      false);
}

static int64_t cost_of_burst(const struct study *study) {
    return (int64_t)study->method->flow.count * (study->subject == WHOLE_FUNCTION
                                                     ? NS_TO_INSTRUMENT_CALLS
                                                     : NS_TO_INSTRUMENT_INSTRUCTION);
}

enum { LOOP_EXITS = 3 };

/* A loop is left for one of the next few instructions, whether it ends or breaks. */
static bool is_exit(const struct study *study, uint32_t instruction) {
    return instruction > study->last &&
           instruction <= study->last + (study->subject == INNER_LOOP ? LOOP_EXITS : 1);
}

/* CPython extends a str in place only while neither the `+=` nor the store after it is watched. */
static bool would_copy_text(const struct study *study) {
    const struct method *method = study->method;
    uint32_t end = Py_MIN(study->last + LOOP_EXITS + 1, method->flow.count);
    for (uint32_t index = study->first; index < end; index = Py_MAX(index + 1, study->last))
        if (method->units[method->flow.instructions[index].unit].op.code ==
                BINARY_OP_INPLACE_ADD_UNICODE &&
            (index == study->first || is_exit(study, index) || is_exit(study, index + 1)))
            return true;
    return false;
}

static void begin_burst(struct study *study) {
    bool wants_instructions = study->subject != WHOLE_FUNCTION;
    if ((wants_instructions && monitoring_has_rival(study->method->code)) ||
        (!study->open && !(study->open = allocate(MOST_OPEN_RUNS * sizeof *study->open))))
        return;
    study->credit -= cost_of_burst(study);
    study->is_watched = true;
    study->runs_in_burst = 0;
    method_listen(study->method, FOR_STUDIES,
                  study->method->events[FOR_STUDIES] | events_wanted(study->method),
                  wants_instructions);
}

static bool can_use_credit(const struct study *study, bool (*is_hot)(const struct heat *heat)) {
    return study && study->method && !study->is_given_up && is_hot(&study->heat) &&
           study->credit < MOST_CREDIT_NS + cost_of_burst(study);
}

/* What grows is short only at first, so a young study needs no more than its own credit. */
static bool may_watch(const struct study *study) {
    enum { RUNS_WHILE_YOUNG = 1000 };
    return study->runs < RUNS_WHILE_YOUNG || jitstat_may_probe();
}

/* A new study starts at once. */
void watch_attend(uint64_t nanoseconds, bool (*is_hot)(const struct heat *heat)) {
    uint64_t takers = 0;
    for (size_t slot = 0; slot < MOST_STUDIES; slot++) {
        struct study *study = studies[slot];
        if (study && study->method && study->subject != WHOLE_FUNCTION && !study->is_watched)
            study->is_given_up |= would_copy_text(study);
        takers += can_use_credit(study, is_hot);
    }
    for (size_t slot = 0; slot < MOST_STUDIES; slot++) {
        struct study *study = studies[slot];
        if (can_use_credit(study, is_hot))
            study->credit += (int64_t)(nanoseconds / CPU_NS_FOR_EACH_NS / takers);
        if (!study || !study->method || study->is_given_up)
            continue;
        if (!is_hot(&study->heat))
            watch_end_burst(study);
        else if (!study->is_watched && may_watch(study) &&
                 (!study->open || study->credit >= LEAST_CREDIT_NS + cost_of_burst(study)))
            begin_burst(study);
    }
}

static struct run *open_run(const struct study *study, const vm_frame *frame) {
    for (uint32_t i = study->open_count; i-- > 0;)
        if (study->open[i].frame == frame)
            return &study->open[i];
    return NULL;
}

static void close_run(struct study *study, struct run *run) {
    const struct run *last = &study->open[--study->open_count];
    if (run != last)
        *run = *last;
}

static bool wants_more_runs(const struct study *study) {
    return study->credit > 0 || (study->runs_in_burst + study->open_count < FEWEST_RUNS);
}

static void start_run(struct study *study, const vm_frame *frame, bool is_slowed) {
    struct run *stale = open_run(study, frame);
    if (stale)
        close_run(study, stale);
    if (is_slowed || study->open_count == MOST_OPEN_RUNS || !wants_more_runs(study))
        return;
    struct run *run = &study->open[study->open_count];
    run->since = begin_look();
    study->open_count += run_begin(run, study, frame);
    end_look(study);
}

static void go_on(struct study *study, const vm_frame *frame, enum call_event event,
                  PyObject *value) {
    struct run *run = open_run(study, frame);
    if (!run)
        return;
    uint64_t now = begin_look();
    if (!run->is_paused && now > run->since)
        run->nanoseconds += now - run->since;
    run->since = now;
    run->is_paused = event == CALL_YIELDS;
    if (event == CALL_YIELDS) {
        run_yield(run, value);
    } else if (event == CALL_RETURNS) {
        run_end(run, study, frame, value);
        close_run(study, run);
    }
    end_look(study);
}

static void pay_for_event(struct study *study) {
    study->credit -= EVENT_NS;
    if (study->is_given_up || study->credit < -MOST_DEBT_NS ||
        (study->open_count == 0 && !wants_more_runs(study)))
        watch_end_burst(study);
}

/* Cython announces its functions, but gives them no frame. */
static const vm_frame *frame_of(const struct method *method) {
    const vm_frame *frame = vm_running_frame();
    return frame && vm_frame_executable(frame) == (PyObject *)method->code ? frame : NULL;
}

void watch_call(struct method *method, enum call_event event, PyObject *value, bool is_slowed) {
    const vm_frame *frame = frame_of(method);
    for (struct study *study = method->studies; study && frame; study = study->next) {
        if (!study->is_watched || study->subject != WHOLE_FUNCTION)
            continue;
        if (event == CALL_STARTS)
            start_run(study, frame, is_slowed);
        else
            go_on(study, frame, event, value);
        pay_for_event(study);
    }
}

bool watch_instruction(struct method *method, uint32_t instruction, bool is_slowed) {
    const vm_frame *frame = frame_of(method);
    bool is_wanted = false;
    for (struct study *study = method->studies; study && frame; study = study->next) {
        if (!study->is_watched || study->subject == WHOLE_FUNCTION)
            continue;
        if (instruction == study->first)
            start_run(study, frame, is_slowed);
        else if (is_exit(study, instruction))
            go_on(study, frame, CALL_RETURNS, NULL);
        else
            continue;
        pay_for_event(study);
        is_wanted |= study->is_watched;
    }
    return is_wanted;
}
