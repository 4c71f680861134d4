#include "recorder/src/api/feedback.h"

#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/definitions.h"

enum { MOST_SEEN = 16 };

/* By site: where the last type seen there was counted, and under which running call. */
struct last_type {
    uint32_t type;
    uint32_t running;
    uint32_t cell;
};

/* Needs the lock. Past the limit, the thing seen counts as "other". */
static uint32_t define_seen(jitstat_site site, struct trace_cell cell) {
    cell.owner = site.index;
    struct trace_cell other = {
        .kind = cell.kind, .flags = TRACE_OTHER, .owner = cell.owner, .context = cell.context};
    uint32_t index = 0;
    if (cell.kind == TRACE_CELL_SEEN_OUTER) {
        /* It is a part of the callee's count, so it is "other" exactly when the callee is. */
        struct trace_cell callee = cell;
        callee.kind = TRACE_CELL_SEEN_CALLEE;
        index = definitions_find_cell(callee) ? definitions_add_cell(cell) : 0;
    } else {
        index = definitions_add_member(cell, other, MOST_SEEN);
    }
    return index ? index : definitions_add_cell(other);
}

uint32_t feedback_cell(struct thread *thread, jitstat_site site, const struct callee *running,
                       enum trace_cell_kind kind, uint32_t subject) {
    uint32_t tuple = running ? running->tuple : 0;
    struct memo_key key = {MEMO_SEEN + kind, site.index, (uint64_t)tuple << 32 | subject};
    uint32_t index = (uint32_t)threads_recall(thread, key);
    if (index == 0 && session_enter()) {
        index = define_seen(
            site, (struct trace_cell){.kind = kind, .context = tuple, .subject = subject});
        memo_keep(&thread->memo, key, index);
        session_leave();
    }
    return index;
}

static uint32_t count_seen(struct thread *thread, jitstat_site site, const struct callee *running,
                           enum trace_cell_kind kind, uint32_t subject) {
    uint32_t index = feedback_cell(thread, site, running, kind, subject);
    jitstat_add((jitstat_counter){index}, 1);
    return index;
}

static bool make_room(struct thread *thread, size_t slot) {
    if (!session_enter())
        return false;
    bool grown = STATE_GROW(thread->last_types, thread->last_type_capacity, slot + 1);
    thread->last_types_size = thread->last_type_capacity * sizeof *thread->last_types;
    session_leave();
    return grown;
}

__attribute__((noinline)) static void saw_new_type(jitstat_site site, jitstat_type type) {
    struct thread *thread = site.index != 0 && type.index != 0 ? session_thread() : NULL;
    if (!thread)
        return;
    const struct callee *running = frames_unwind_to(thread, site);
    uint32_t cell = count_seen(thread, site, running, TRACE_CELL_SEEN_TYPE, type.index);
    /* Under a frame of another method, the answer depends on the frames below it too. */
    bool repeatable = running || depth_of(thread->top) == 0;
    size_t slot = site.index / 2;
    if (repeatable && cell != 0 && (slot < thread->last_type_capacity || make_room(thread, slot)))
        thread->last_types[slot] = (struct last_type){type.index, thread->top->callee.calls, cell};
}

void jitstat_saw_type(jitstat_site site, jitstat_type type) {
    const struct thread *thread = this_thread_or_none;
    size_t slot = site.index / 2;
    if (slot < thread->last_type_capacity &&
        !atomic_load_explicit(&thread->is_stale, memory_order_relaxed)) {
        const struct last_type *last = &thread->last_types[slot];
        if (last->type == type.index && last->running == thread->top->callee.calls) {
            jitstat_add((jitstat_counter){last->cell}, 1);
            return;
        }
    }
    saw_new_type(site, type);
}

void jitstat_saw_dispatch(jitstat_site site, uint32_t result_index) {
    struct thread *thread = site.index != 0 ? session_thread() : NULL;
    if (thread)
        count_seen(thread, site, frames_unwind_to(thread, site), TRACE_CELL_SEEN_DISPATCH,
                   result_index);
}

void jitstat_saw_value(jitstat_site site, const char *value) {
    struct thread *thread = site.index != 0 ? session_thread() : NULL;
    if (!thread)
        return;
    const struct callee *running = frames_unwind_to(thread, site);
    struct trace_cell cell = {.kind = TRACE_CELL_SEEN_VALUE,
                              .name = trace_text_of(value),
                              .context = running ? running->tuple : 0};
    if (session_enter()) {
        cells_add(define_seen(site, cell), 1);
        session_leave();
    }
}
