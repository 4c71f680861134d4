/* The count of calls by method, signature and argument tuple. */
#include "recorder/src/api/feedback.h"
#include "recorder/src/api/known.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/gauges.h"

enum { MOST_CALLS_OF_A_METHOD = 32 };

/* The cell of calls, in the low half, and its tuple. Past the limit, both are "other". */
static uint64_t add_calls(const jitstat_call *call) {
    const struct definition *signature = call->signature.state;
    struct trace_cell other = {
        .kind = TRACE_CELL_CALLS, .flags = TRACE_OTHER, .owner = call->method.index};
    struct trace_cell cell = {.kind = TRACE_CELL_CALLS,
                              .name = signature ? signature->event.type.name : trace_text_of(""),
                              .owner = call->method.index,
                              .context = call->arguments.index};
    uint32_t calls = definitions_add_member(cell, other, MOST_CALLS_OF_A_METHOD);
    if (calls == 0) {
        cell = other;
        cell.context = id_of(definitions_add(
            &(struct trace_event){.kind = TRACE_TUPLE, .tuple.flags = TRACE_OTHER}));
        calls = definitions_add_cell(cell);
    }
    cell.kind = TRACE_CELL_OSR_ENTRIES;
    return calls != 0 && definitions_add_cell(cell) != 0 ? cell.context << 32 | calls : 0;
}

static uint64_t recall_calls(struct thread *thread, const jitstat_call *call) {
    struct memo_key key = {MEMO_CALL, call->method.index,
                           (uint64_t)id_of(call->signature.state) << 32 | call->arguments.index};
    uint64_t answer = threads_recall(thread, key);
    if (answer == 0 && session_enter()) {
        answer = add_calls(call);
        memo_keep(&thread->memo, key, answer);
        session_leave();
    }
    return answer;
}

/* What goes with a cell of calls: the cell of its OSR entries, or the gauge of its depth. */
static uint64_t recall_companion(struct thread *thread, uint32_t calls, enum memo_question which) {
    struct memo_key key = {which, calls, 0};
    uint64_t answer = threads_recall(thread, key);
    if (answer != 0 || !session_enter())
        return answer;
    const struct definition *definition = definitions_get(TRACE_CELL, calls);
    if (definition && definition->event.cell.kind == TRACE_CELL_CALLS) {
        struct trace_cell cell = definition->event.cell;
        cell.kind = which == MEMO_OSR ? TRACE_CELL_OSR_ENTRIES : TRACE_CELL_CALL_DEPTH;
        answer = which == MEMO_OSR ? definitions_add_cell(cell) : (uintptr_t)gauges_add(cell);
        memo_keep(&thread->memo, key, answer);
    }
    session_leave();
    return answer;
}

/* Works out all that the call counts, but for its key. False on failure. */
static bool look_up(struct thread *thread, const jitstat_call *call, const struct callee *caller,
                    struct known_call *known) {
    uint64_t answer = recall_calls(thread, call);
    known->callee.method = call->method.index;
    known->callee.tuple = (uint32_t)(answer >> 32);
    known->callee.calls = (uint32_t)answer;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this question's answers are pointers */
    known->depth = (void *)(uintptr_t)recall_companion(thread, known->callee.calls, MEMO_DEPTH);
    if (!known->depth || call->resumed)
        return known->depth != NULL;
    known->cells[0] = known->callee.calls;
    if (call->from.index == 0)
        return true;
    uint32_t callee = call->method.index;
    known->cells[1] = feedback_cell(thread, call->from, caller, TRACE_CELL_SEEN_CALLEE, callee);
    if (call->caller_is_outer)
        known->cells[2] = feedback_cell(thread, call->from, caller, TRACE_CELL_SEEN_OUTER, callee);
    if (call->arguments.index != 0)
        known->cells[3] = feedback_cell(thread, call->from, caller, TRACE_CELL_SEEN_ARGUMENTS,
                                        call->arguments.index);
    return true;
}

/* The last word of a call ends in two bytes of padding, which are shifted out. */
static inline struct known_call key_of(const struct thread *thread, const jitstat_call *call) {
    _Static_assert(offsetof(jitstat_call, resumed) == offsetof(jitstat_call, from) + 5 &&
                       __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                   "the padding is the high end");
    struct known_call key = {.signature = call->signature.state,
                             .callee.callers_calls = thread->top->callee.calls};
    memcpy(&key.method_and_tuple, call, sizeof key.method_and_tuple);
    memcpy(&key.site_and_flags, (const char *)call + offsetof(jitstat_call, from),
           sizeof key.site_and_flags);
    key.site_and_flags <<= 16;
    return key;
}

static inline size_t slot_of(const struct known_call *key) {
    return known_slot(key->method_and_tuple + key->site_and_flags +
                      8 * (uint64_t)key->callee.callers_calls);
}

static inline bool is_same(const struct known_call *left, const struct known_call *right) {
    return left->method_and_tuple == right->method_and_tuple &&
           left->site_and_flags == right->site_and_flags &&
           left->callee.callers_calls == right->callee.callers_calls &&
           left->signature == right->signature;
}

/* The fast path counts with no check of bounds, and a thread's block never shrinks. */
static void remember(struct thread *thread, const struct known_call *known) {
    for (size_t i = 0; i < 4; i++)
        if (known->cells[i] >= thread->cell_count)
            return;
    struct known_call *first = &thread->known->calls[slot_of(known)];
    struct known_call *second = &thread->known->calls[slot_of(known) ^ 1];
    *(!first->depth || second->depth ? first : second) = *known;
}

__attribute__((noinline)) static jitstat_frame enter_slowly(const jitstat_call *call) {
    struct thread *thread = call && call->method.index != 0 ? session_thread() : NULL;
    if (!thread || !known_prepare(thread) || !frames_make_room(thread))
        return (jitstat_frame){0};
    struct known_call key = key_of(thread, call);
    struct known_call known = thread->known->calls[slot_of(&key) ^ 1];
    bool is_new = !is_same(&known, &key);
    if (is_new) {
        const struct callee *caller =
            call->from.index ? frames_unwind_to(thread, call->from) : NULL;
        known = key_of(thread, call);
        if (!look_up(thread, call, caller, &known))
            return (jitstat_frame){0};
        /* Under a frame of another method, the answer depends on the frames below it too. */
        is_new = caller || call->from.index == 0 || depth_of(thread->top) == 0;
    }
    for (size_t i = 0; i < 4; i++)
        jitstat_add((jitstat_counter){known.cells[i]}, 1);
    if (is_new)
        remember(thread, &known);
    gauge_raise(known.depth, depth_of(thread->top) + 1);
    return frame_handle(frames_push(thread, &known.callee));
}

__attribute__((noinline)) static jitstat_frame raise_depth(struct gauge *depth, uint64_t handle) {
    gauge_raise(depth, (uint32_t)handle);
    return frame_handle(handle);
}

/* Every caller has all the fields that there are so far, so nothing depends on `size` yet. */
jitstat_frame jitstat_enter_v1(const jitstat_call *call, size_t size) {
    (void)size;
    struct thread *thread = this_thread_or_none;
    const struct known_calls *cache = known_to(thread);
    if (__builtin_expect(!cache || !call || thread->top == thread->last_frame, 0))
        return enter_slowly(call);
    struct known_call key = key_of(thread, call);
    const struct known_call *known = &cache->calls[slot_of(&key)];
    if (__builtin_expect(!is_same(known, &key), 0))
        return enter_slowly(call);
    uint64_t handle = frames_push(thread, &known->callee);
    uint64_t *cells = thread->cells;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        jitstat_increase_(cells + known->cells[i], 1);
    int64_t deepest = atomic_load_explicit(&known->depth->highest, memory_order_relaxed);
    return __builtin_expect((uint32_t)handle > deepest, 0) ? raise_depth(known->depth, handle)
                                                           : frame_handle(handle);
}

void jitstat_count_osr(jitstat_frame frame) {
    struct thread *thread = frame.depth != 0 ? session_thread() : NULL;
    const struct frame *found = thread ? frames_find(thread, frame) : NULL;
    if (found)
        jitstat_add(
            (jitstat_counter){(uint32_t)recall_companion(thread, found->callee.calls, MEMO_OSR)},
            1);
}
