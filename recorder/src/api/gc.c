/* Collections, as spans and as figures that the VM can ask for. */
#include "recorder/src/api/phases.h"
#include "recorder/src/base/clock.h"
#include "recorder/src/store/pauses.h"

static struct builtin_phase cycle_phase = {"gc cycle", TRACE_ROLE_GC_CYCLE, 0};
static struct builtin_phase slice_phase = {"gc slice", TRACE_ROLE_GC_SLICE, 0};
static struct builtin_phase nursery_phase = {"gc nursery", TRACE_ROLE_GC_NURSERY, 0};

static uint64_t trace_time(void) {
    return jitstat_enabled() ? clock_now() : 0;
}

static void set_text_if_given(jitstat_span span, const char *key, const char *text) {
    if (text)
        jitstat_set_text(span, key, text);
}

static void begin_pause(struct builtin_phase *phase, jitstat_gc_event event, const char *reason) {
    pauses_notify(event);
    jitstat_begin(phases_builtin(phase));
    pauses_begin(trace_time());
    set_text_if_given(jitstat_innermost(), "reason", reason);
}

static void end_pause(struct builtin_phase *phase, jitstat_gc_event event) {
    pauses_end(trace_time());
    jitstat_end(phases_builtin(phase));
    pauses_notify(event);
}

jitstat_span jitstat_gc_begin_cycle(const char *kind, const char *reason) {
    jitstat_span cycle = jitstat_open_span(phases_builtin(&cycle_phase));
    set_text_if_given(cycle, "kind", kind);
    set_text_if_given(cycle, "reason", reason);
    return cycle;
}

void jitstat_gc_begin_slice(jitstat_span cycle, const char *reason, uint64_t budget_ns,
                            const char *first_state) {
    begin_pause(&slice_phase, JITSTAT_GC_SLICE_BEGIN, reason);
    if (cycle.id != 0)
        jitstat_set_number(jitstat_innermost(), "cycle", (int64_t)cycle.id);
    if (budget_ns != 0 && budget_ns <= INT64_MAX)
        jitstat_set_number(jitstat_innermost(), "budget_ns", (int64_t)budget_ns);
    set_text_if_given(jitstat_innermost(), "first_state", first_state);
}

void jitstat_gc_end_slice(const char *last_state) {
    set_text_if_given(jitstat_innermost(), "last_state", last_state);
    end_pause(&slice_phase, JITSTAT_GC_SLICE_END);
}

void jitstat_gc_begin_nursery(const char *reason) {
    begin_pause(&nursery_phase, JITSTAT_GC_NURSERY_BEGIN, reason);
}

void jitstat_gc_end_nursery(void) {
    end_pause(&nursery_phase, JITSTAT_GC_NURSERY_END);
}

uint64_t jitstat_gc_longest_pause(void) {
    return pauses_longest();
}

void jitstat_gc_clear_longest_pause(void) {
    pauses_clear_longest();
}

jitstat_gc_times jitstat_gc_times_since(jitstat_gc_times earlier) {
    uint64_t now = trace_time();
    uint64_t paused = pauses_total(now);
    return (jitstat_gc_times){less(less(now, paused), earlier.mutator_ns),
                              less(paused, earlier.gc_ns)};
}

void jitstat_gc_set_callback(jitstat_gc_callback *callback, void *context) {
    pauses_set_listener(callback, context);
}
