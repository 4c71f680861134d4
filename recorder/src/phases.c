#include "recorder/src/phases.h"

#include <stdlib.h>

#include "recorder/src/definitions.h"
#include "recorder/src/session.h"
#include "recorder/src/spans.h"

static struct builtin_phase suspension = {"(suspended)", TRACE_ROLE_SUSPENSION, 0};
static _Atomic uint64_t last_span_id;

/* By ref. */
static const struct trace_entry **phases;
static size_t phase_capacity;

static jitstat_phase define_phase(const char *name, enum trace_role role) {
    struct trace_event event = {.kind = TRACE_PHASE, .phase = {trace_text_of(name), role}};
    jitstat_phase phase = {0};
    if (!session_enter())
        return phase;
    const struct trace_entry *entry = definitions_add(&event);
    if (entry && SESSION_GROW(phases, phase_capacity, entry->event.ref + (size_t)1)) {
        phase.index = entry->event.ref;
        phases[phase.index] = entry;
    }
    session_leave();
    return phase;
}

jitstat_phase phases_builtin(struct builtin_phase *phase) {
    if (phase->ref == 0)
        phase->ref = define_phase(phase->name, phase->role).index;
    return (jitstat_phase){phase->ref};
}

jitstat_phase jitstat_define_phase(const char *name) {
    return define_phase(name, TRACE_ROLE_PLAIN);
}

jitstat_phase jitstat_define_yielding_phase(const char *name) {
    return define_phase(name, TRACE_ROLE_YIELDING);
}

void jitstat_suspend(void) {
    jitstat_begin(phases_builtin(&suspension));
}

void jitstat_resume(void) {
    jitstat_end(phases_builtin(&suspension));
}

const char *jitstat_current_phase(void) {
    if (!session_enter())
        return NULL;
    struct thread *thread = threads_join();
    uint32_t depth = thread ? spans_drain(thread) : 0;
    const struct trace_phase *phase =
        depth > 0 ? &phases[spans_lane(thread)->stack[depth - 1].phase]->event.phase : NULL;
    session_leave();
    return phase && phase->role != TRACE_ROLE_SUSPENSION ? phase->name.data : NULL;
}

void jitstat_name_thread(const char *name) {
    struct trace_text text = trace_text_of(name);
    if (!session_enter())
        return;
    struct thread *thread = threads_join();
    char *copy = thread ? session_allocate(text.size + 1) : NULL;
    if (copy) {
        memcpy(copy, text.data, text.size);
        free(thread->name);
        thread->name = copy;
        spans_rename(thread);
    }
    session_leave();
}

void jitstat_add_duration(jitstat_phase phase, uint64_t nanoseconds) {
    if (phase.index != 0)
        spans_push(TRACE_STEP_LASTED,
                   (struct trace_detail){.phase = phase.index, .nanoseconds = nanoseconds});
}

void jitstat_add_parallel_time(jitstat_phase phase, uint64_t nanoseconds) {
    if (phase.index != 0)
        spans_push(TRACE_STEP_PARALLEL,
                   (struct trace_detail){.phase = phase.index, .nanoseconds = nanoseconds});
}

jitstat_span jitstat_open_span(jitstat_phase phase) {
    jitstat_span span = {0};
    if (phase.index != 0) {
        span.id = ++last_span_id;
        spans_push(TRACE_STEP_OPEN, (struct trace_detail){.span = span.id, .phase = phase.index});
    }
    return span;
}

void jitstat_close_span(jitstat_span span) {
    if (span.id != 0 && span.id != jitstat_innermost().id)
        spans_push(TRACE_STEP_CLOSE, (struct trace_detail){.span = span.id});
}

static void push_attribute(jitstat_span span, enum trace_step_kind kind, const char *key,
                           const char *text, int64_t number) {
    if (span.id != 0)
        spans_push(kind,
                   (struct trace_detail){.span = span.id == jitstat_innermost().id ? 0 : span.id,
                                         .key = trace_text_of(key),
                                         .text = trace_text_of(text),
                                         .number = number});
}

void jitstat_set_text(jitstat_span span, const char *key, const char *text) {
    push_attribute(span, TRACE_STEP_SET_TEXT, key, text, 0);
}

void jitstat_set_number(jitstat_span span, const char *key, int64_t number) {
    push_attribute(span, TRACE_STEP_SET_NUMBER, key, NULL, number);
}

void jitstat_add_number(jitstat_span span, const char *key, int64_t amount) {
    push_attribute(span, TRACE_STEP_ADD_NUMBER, key, NULL, amount);
}
