#include "recorder/src/store/threads.h"

#include <stdlib.h>
#include <unistd.h>

#include "recorder/src/base/process.h"

/* No handle is its own, and no zeroed cache has its cell, which is a sink. */
static struct frame empty_stack = {.callee.calls = 1, .handle = UINT64_MAX << 32};
static struct thread none = {.top = &empty_stack, .last_frame = &empty_stack};

THREAD_LOCAL struct thread *this_thread_or_none = &none;
THREAD_LOCAL struct jitstat_thread_v1 jitstat_thread_v1;
THREAD_LOCAL struct thread *this_thread;

static THREAD_LOCAL struct thread *before_fork;
static struct thread *first;
static struct thread *inherited;

static void link_in(struct thread **list, struct thread *thread) {
    thread->previous = NULL;
    thread->next = *list;
    if (*list)
        (*list)->previous = thread;
    CRASH_FENCE();
    *list = thread;
}

static void unlink_from(struct thread **list, struct thread *thread) {
    *(thread->previous ? &thread->previous->next : list) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    CRASH_FENCE();
}

void threads_discard(struct thread *thread) {
    memo_clear(&thread->memo);
    free(thread->cells);
    free(thread->name);
    free(thread->frames);
    free(thread->known);
    free(thread->last_types);
    free(thread);
}

struct thread *threads_join(void) {
    if (this_thread)
        return this_thread;
    struct thread *thread = before_fork ? before_fork : state_allocate(sizeof *thread);
    if (!thread)
        return NULL;
    if (!before_fork) {
        thread->top = thread->last_frame = &empty_stack;
        link_in(&first, thread);
    }
    before_fork = NULL;
    thread->id = gettid();
    thread->inline_state = &jitstat_thread_v1;
    jitstat_thread_v1.off = state != RUNNING;
    return this_thread = this_thread_or_none = thread;
}

struct thread *threads_own(void) {
    return this_thread ? this_thread : before_fork;
}

struct thread *threads_leave(void) {
    struct thread *thread = threads_own();
    this_thread = before_fork = NULL;
    this_thread_or_none = &none;
    jitstat_thread_v1 = (struct jitstat_thread_v1){0};
    if (thread)
        unlink_from(&first, thread);
    return thread;
}

struct thread *threads_first(void) {
    return first;
}

/* The thread reads its count of cells with a plain load, to keep a hit short. Either value is safe:
 * its cells stay where they are. */
__attribute__((no_sanitize("thread"), noinline)) static void
hide_cells(struct jitstat_thread_v1 *own) {
    *(volatile uint32_t *)&own->cell_count = 0;
}

/* A thread that joined after its last destructor had run never left, and its TLS is gone. */
void threads_switch(bool on) {
    FOR_EACH_THREAD (thread) {
        if (!thread->inline_state || !process_has_thread(thread->id))
            continue;
        __atomic_store_n(&thread->inline_state->off, !on, __ATOMIC_SEQ_CST);
        if (!on)
            hide_cells(thread->inline_state);
    }
    threads_mark_stale();
}

void threads_mark_stale(void) {
    FOR_EACH_THREAD (thread) {
        thread->is_stale = true;
        thread->trusted = NULL;
    }
}

void threads_refresh(struct thread *thread) {
    if (!thread->is_stale || !atomic_exchange(&thread->is_stale, false))
        return;
    memo_empty(&thread->memo);
    if (thread->known)
        memset(thread->known, 0, thread->known_size);
    if (thread->last_types)
        memset(thread->last_types, 0, thread->last_types_size);
}

uint64_t threads_recall(struct thread *thread, struct memo_key key) {
    threads_refresh(thread);
    return memo_find(&thread->memo, key);
}

void threads_detach_after_fork(void) {
    struct thread *forker = threads_leave();
    while (first) {
        struct thread *thread = first;
        unlink_from(&first, thread);
        link_in(&inherited, thread);
    }
    if (forker) {
        forker->id = gettid();
        forker->inline_state = NULL;
        link_in(&first, forker);
    }
    before_fork = forker;
}

struct thread *threads_take_inherited(void) {
    struct thread *thread = inherited;
    if (thread)
        unlink_from(&inherited, thread);
    return thread;
}
