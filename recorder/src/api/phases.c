#include "recorder/src/api/phases.h"

#include <stdlib.h>

#include "recorder/src/api/edges.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/spans.h"

static struct builtin_phase suspension = {"(suspended)", TRACE_ROLE_SUSPENSION, 0};

static jitstat_phase define_phase(const char *name, enum trace_role role) {
    return (jitstat_phase){session_define(
        &(struct trace_event){.kind = TRACE_PHASE, .phase = {trace_text_of(name), role}})};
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

jitstat_checkpoint jitstat_take_checkpoint(void) {
    static THREAD_LOCAL uint64_t serial;
    edges_push_note(NOTE_CHECKPOINT, (struct trace_detail){.span = ++serial});
    return (jitstat_checkpoint){serial};
}

void jitstat_unwind(jitstat_checkpoint checkpoint) {
    if (checkpoint.serial != 0)
        edges_push_note(NOTE_UNWIND, (struct trace_detail){.span = checkpoint.serial});
}

void jitstat_suspend(void) {
    jitstat_begin(phases_builtin(&suspension));
}

void jitstat_resume(void) {
    jitstat_end(phases_builtin(&suspension));
}

const char *jitstat_current_phase(void) {
    if (!session_enter_to_record())
        return NULL;
    struct thread *thread = session_join();
    uint32_t depth = thread ? spans_drain(thread) : 0;
    const struct definition *innermost =
        depth > 0 ? definitions_get(TRACE_PHASE, thread->ring->lane.stack[depth - 1].phase) : NULL;
    const struct trace_phase *phase = innermost ? &innermost->event.phase : NULL;
    session_leave();
    session_pass_on_output(true);
    return phase && phase->role != TRACE_ROLE_SUSPENSION ? phase->name.data : NULL;
}

void jitstat_name_thread(const char *name) {
    struct trace_text text = trace_text_of(name);
    if (!session_enter())
        return;
    struct thread *thread = session_join();
    char *copy = thread ? state_allocate(text.size + 1) : NULL;
    if (copy) {
        memcpy(copy, text.data, text.size);
        char *old = thread->name;
        thread->name = copy;
        CRASH_FENCE();
        free(old);
        spans_rename(thread);
    }
    session_leave();
}

void jitstat_add_duration(jitstat_phase phase, uint64_t nanoseconds) {
    if (phase.index != 0)
        edges_push_note(TRACE_STEP_LASTED,
                        (struct trace_detail){.phase = phase.index, .nanoseconds = nanoseconds});
}

void jitstat_add_parallel_time(jitstat_phase phase, uint64_t nanoseconds) {
    if (phase.index != 0)
        edges_push_note(TRACE_STEP_PARALLEL,
                        (struct trace_detail){.phase = phase.index, .nanoseconds = nanoseconds});
}

jitstat_span jitstat_open_span_in(jitstat_phase phase, jitstat_span parent) {
    jitstat_span span = {0};
    bool has_parent = spans_is_current(parent.id) && parent.id != jitstat_innermost().id;
    if (phase.index != 0 && session_thread()) {
        span.id = spans_new_id();
        edges_push_note(TRACE_STEP_OPEN,
                        (struct trace_detail){.span = span.id,
                                              .phase = phase.index,
                                              .parent = has_parent ? parent.id : 0});
    }
    return span;
}

jitstat_span jitstat_open_span(jitstat_phase phase) {
    return jitstat_open_span_in(phase, (jitstat_span){0});
}

void jitstat_close_span(jitstat_span span) {
    if (spans_is_current(span.id) && span.id != jitstat_innermost().id)
        edges_push_note(TRACE_STEP_CLOSE, (struct trace_detail){.span = span.id});
}

static void push_attribute(jitstat_span span, enum trace_step_kind kind, const char *key,
                           const char *text, int64_t number) {
    if (spans_is_current(span.id))
        edges_push_note(
            kind, (struct trace_detail){.span = span.id == jitstat_innermost().id ? 0 : span.id,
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
