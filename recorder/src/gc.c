#include "recorder/src/gc.h"

#include "recorder/src/clock.h"
#include "recorder/src/phases.h"
#include "recorder/src/session.h"

static struct builtin_phase cycle_phase = {"gc cycle", TRACE_ROLE_GC_CYCLE, 0};
static struct builtin_phase slice_phase = {"gc slice", TRACE_ROLE_GC_SLICE, 0};
static struct builtin_phase nursery_phase = {"gc nursery", TRACE_ROLE_GC_NURSERY, 0};

/* A lock of its own, so that a flush in progress never lengthens a pause. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static jitstat_gc_callback *listener;
static void *listener_context;

/* Pauses that overlap, on any threads, count as one. */
static struct pauses {
    uint64_t under_way;
    uint64_t start;
    uint64_t total;
    uint64_t longest;
} pauses;

void gc_forget(void) {
    pthread_mutex_init(&mutex, NULL);
    pauses = (struct pauses){0};
}

static uint64_t trace_time(void) {
    return jitstat_enabled() ? clock_now() : 0;
}

static void notify(jitstat_gc_event event) {
    pthread_mutex_lock(&mutex);
    jitstat_gc_callback *callback = listener;
    void *context = listener_context;
    pthread_mutex_unlock(&mutex);
    if (callback)
        callback(event, context);
}

static void set_text_if_given(jitstat_span span, const char *key, const char *text) {
    if (text)
        jitstat_set_text(span, key, text);
}

static void begin_pause(struct builtin_phase *phase, jitstat_gc_event event, const char *reason) {
    notify(event);
    jitstat_begin(phases_builtin(phase));
    uint64_t now = trace_time();
    pthread_mutex_lock(&mutex);
    if (pauses.under_way++ == 0)
        pauses.start = now;
    pthread_mutex_unlock(&mutex);
    set_text_if_given(jitstat_innermost(), "reason", reason);
}

static uint64_t since_pause_began(uint64_t now) {
    return pauses.under_way > 0 && now > pauses.start ? now - pauses.start : 0;
}

static void end_pause(struct builtin_phase *phase, jitstat_gc_event event) {
    uint64_t now = trace_time();
    pthread_mutex_lock(&mutex);
    uint64_t length = since_pause_began(now);
    if (pauses.under_way > 0 && --pauses.under_way == 0) {
        pauses.total += length;
        if (length > pauses.longest)
            pauses.longest = length;
    }
    pthread_mutex_unlock(&mutex);
    jitstat_end(phases_builtin(phase));
    notify(event);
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
    pthread_mutex_lock(&mutex);
    uint64_t longest = pauses.longest;
    pthread_mutex_unlock(&mutex);
    return longest;
}

void jitstat_gc_clear_longest_pause(void) {
    pthread_mutex_lock(&mutex);
    pauses.longest = 0;
    pthread_mutex_unlock(&mutex);
}

static uint64_t less(uint64_t whole, uint64_t part) {
    return whole > part ? whole - part : 0;
}

jitstat_gc_times jitstat_gc_times_since(jitstat_gc_times earlier) {
    uint64_t now = trace_time();
    pthread_mutex_lock(&mutex);
    uint64_t paused = pauses.total + since_pause_began(now);
    pthread_mutex_unlock(&mutex);
    return (jitstat_gc_times){less(less(now, paused), earlier.mutator_ns),
                              less(paused, earlier.gc_ns)};
}

void jitstat_gc_set_callback(jitstat_gc_callback *callback, void *context) {
    pthread_mutex_lock(&mutex);
    listener = callback;
    listener_context = context;
    pthread_mutex_unlock(&mutex);
}
