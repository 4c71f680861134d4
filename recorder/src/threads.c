#include "recorder/src/threads.h"

#include <stdlib.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/src/cells.h"
#include "recorder/src/flush.h"
#include "recorder/src/flush_thread.h"
#include "recorder/src/session.h"
#include "recorder/src/spans.h"

THREAD_LOCAL struct jitstat_thread_v1 jitstat_thread_v1;
THREAD_LOCAL struct thread *this_thread;

static THREAD_LOCAL bool has_forked;
static struct thread *first;
static struct thread *forker;
static pthread_key_t exit_key;
static bool has_exit_key;

static void discard(struct thread *thread) {
    *(thread->previous ? &thread->previous->next : &first) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    spans_free(thread);
    memo_clear(&thread->memo);
    free(thread->cells);
    free(thread->name);
    free(thread->frames);
    free(thread->last_types);
    free(thread);
}

static void on_thread_exit(void *unused) {
    (void)unused;
    if (!(this_thread || (has_forked && forker)) || !session_enter_if_running())
        return;
    struct thread *thread = threads_join();
    this_thread = NULL;
    jitstat_thread_v1 = (struct jitstat_thread_v1){0};
    cells_harvest(thread);
    spans_finish(thread);
    discard(thread);
    /* The flush thread must not keep the process alive after the host's last thread. */
    bool was_last = first == NULL;
    if (was_last) {
        flush_all();
        flush_thread_update();
    }
    session_leave();
    if (was_last)
        flush_thread_reap();
}

int threads_start(void) {
    int error = pthread_key_create(&exit_key, on_thread_exit);
    has_exit_key = error == 0;
    return error;
}

/* A plugin with the static library inside may be unloaded next, destructor and all. */
void threads_stop(void) {
    if (has_exit_key)
        pthread_key_delete(exit_key);
    has_exit_key = false;
}

struct thread *threads_join(void) {
    if (this_thread)
        return this_thread;
    struct thread *thread = has_forked ? forker : NULL;
    has_forked = false;
    if (!thread) {
        thread = session_allocate(sizeof *thread);
        if (!thread)
            return NULL;
        thread->next = first;
        if (first)
            first->previous = thread;
        first = thread;
    }
    thread->id = (uint64_t)gettid();
    this_thread = thread;
    pthread_setspecific(exit_key, thread);
    flush_thread_update();
    return thread;
}

struct thread *threads_self(void) {
    if (!this_thread && session_enter()) {
        threads_join();
        session_leave();
    }
    return this_thread;
}

struct thread *threads_first(void) {
    return first;
}

void threads_detach_after_fork(void) {
    if (!has_forked)
        forker = this_thread;
    has_forked = true;
    this_thread = NULL;
    jitstat_thread_v1 = (struct jitstat_thread_v1){0};
}

void threads_drop_inherited(void) {
    for (struct thread *thread = first, *next = NULL; thread; thread = next) {
        next = thread->next;
        if (thread != forker)
            discard(thread);
    }
    if (forker) {
        free(forker->cells);
        forker->cells = NULL;
        forker->cell_count = 0;
    }
    spans_restart(forker);
}
