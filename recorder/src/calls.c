/* Types, tuples and signatures, and the count of calls by them. */
#include "recorder/src/cells.h"
#include "recorder/src/definitions.h"
#include "recorder/src/feedback.h"
#include "recorder/src/gauges.h"
#include "recorder/src/session.h"

enum { MOST_TUPLES = 256 * 1024, MOST_CALLS_OF_A_METHOD = 32 };

static const struct trace_event other_tuple = {.kind = TRACE_TUPLE, .tuple.flags = TRACE_OTHER};

jitstat_type jitstat_define_type(const char *name, unsigned flags, jitstat_type inner) {
    uint32_t known = (flags & JITSTAT_TYPE_OBJECT ? TRACE_TYPE_OBJECT : 0) |
                     (flags & JITSTAT_READ_WRITE ? TRACE_TYPE_READ_WRITE : 0);
    return (jitstat_type){define_ref(&(struct trace_event){
        .kind = TRACE_TYPE, .type = {trace_text_of(name), known, inner.index}})};
}

jitstat_tuple jitstat_define_tuple(const jitstat_type *types, size_t count) {
    _Static_assert(sizeof(jitstat_type) == sizeof(uint32_t), "an array of types is one of refs");
    struct trace_event event = {.kind = TRACE_TUPLE,
                                .tuple.types = {(const uint32_t *)types, count}};
    if (!session_enter())
        return (jitstat_tuple){0};
    const struct trace_entry *entry = trace_catalog_find(definitions_catalog(), &event);
    bool fits = count <= TRACE_MAX_LIST && definitions_catalog()->refs[TRACE_TUPLE] < MOST_TUPLES;
    if (!entry)
        entry = definitions_add(fits ? &event : &other_tuple);
    session_leave();
    return (jitstat_tuple){entry ? entry->event.ref : 0};
}

jitstat_signature jitstat_define_signature(const char *text) {
    struct trace_event event = {.kind = TRACE_TYPE, .type.name = trace_text_of(text)};
    jitstat_signature signature = {0};
    if (session_enter()) {
        signature.state = definitions_add_private(&event);
        session_leave();
    }
    return signature;
}

/* Needs the lock. The call is kept in the note of its hits cell. */
static const struct call *define_call(struct trace_cell cell) {
    struct trace_cell group = {.kind = TRACE_CELL_CALLS, .owner = cell.owner};
    uint32_t hits = definitions_add_member(cell, group, MOST_CALLS_OF_A_METHOD);
    if (hits == 0) {
        const struct trace_entry *other = definitions_add(&other_tuple);
        cell = group;
        cell.flags = TRACE_OTHER;
        cell.context = other ? other->event.ref : 0;
        hits = definitions_add_cell(cell);
    }
    struct trace_entry *entry = cells_definition(hits);
    if (!entry || entry->note.pointer)
        return entry ? entry->note.pointer : NULL;
    cell.kind = TRACE_CELL_OSR_ENTRIES;
    uint32_t osr_entries = definitions_add_cell(cell);
    cell.kind = TRACE_CELL_CALL_DEPTH;
    struct gauge *depth = gauges_add(cell);
    struct call *call = depth ? session_allocate(sizeof *call) : NULL;
    if (call)
        *call =
            (struct call){(uint32_t)cell.owner, (uint32_t)cell.context, hits, osr_entries, depth};
    entry->note.pointer = call;
    return call;
}

static const struct call *call_for(struct thread *thread, const jitstat_call *entered) {
    const struct trace_entry *signature = entered->signature.state;
    uint64_t signature_ref = signature ? signature->event.ref : 0;
    struct memo_key key = {MEMO_CALL, entered->method.index,
                           signature_ref << 32 | entered->arguments.index};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this question's answers are pointers */
    const struct call *call = (const struct call *)(uintptr_t)memo_find(&thread->memo, key);
    if (call || !session_enter())
        return call;
    call = define_call(
        (struct trace_cell){.kind = TRACE_CELL_CALLS,
                            .name = signature ? signature->event.type.name : trace_text_of(""),
                            .owner = entered->method.index,
                            .context = entered->arguments.index});
    memo_keep(&thread->memo, key, (uintptr_t)call);
    session_leave();
    return call;
}

jitstat_frame jitstat_enter(const jitstat_call *call) {
    struct thread *thread = call && call->method.index != 0 ? threads_self() : NULL;
    const struct call *counts = thread ? call_for(thread, call) : NULL;
    if (!counts)
        return (jitstat_frame){0};
    if (call->from.index != 0)
        feedback_credit_caller(thread, call);
    jitstat_frame frame = frames_push(thread, counts);
    if (!call->resumed)
        jitstat_add((jitstat_counter){counts->hits}, 1);
    gauge_raise(counts->depth, frame.depth);
    return frame;
}

void jitstat_count_osr(jitstat_frame frame) {
    const struct thread *thread = frame.depth != 0 ? threads_self() : NULL;
    const struct call *call = thread ? frames_find(thread, frame) : NULL;
    if (call)
        jitstat_add((jitstat_counter){call->osr_entries}, 1);
}
