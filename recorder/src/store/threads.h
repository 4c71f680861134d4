/* What the recorder keeps for each live thread. It is on the heap, so a flush never reads TLS. */
#ifndef RECORDER_THREADS_H
#define RECORDER_THREADS_H

#include <stdint.h>
#include <sys/types.h>

#include "jitstat.h"
#include "recorder/src/base/state.h"
#include "recorder/src/store/memo.h"

struct known_calls;
struct last_type;
struct ring;

/* What a frame is a call of. The two cells count calls of a method, signature and tuple. */
struct callee {
    uint32_t method;
    uint32_t tuple;
    uint32_t calls;
    uint32_t callers_calls;
};

/* Below a thread's first frame lies one that stands for the empty stack. */
struct frame {
    struct callee callee;
    uint64_t handle; /* its depth, and above that a serial that each use of this place raises */
};

struct thread {
    struct thread *previous;
    struct thread *next;
    pid_t id;
    char *name;
    struct jitstat_thread_v1 *inline_state; /* in its TLS; NULL until it joins this process */

    /* cell_count cells that the thread increments, then what the flush last read from each */
    uint64_t *cells;
    size_t cell_count;
    struct ring *ring;

    /* Set by others when the caches below may no longer be trusted. See threads_refresh. */
    atomic_bool is_stale;
    struct known_calls *_Atomic trusted; /* `known`, but NULL from then on */

    /* The rest is the thread's own, and needs no lock. */
    struct memo memo;
    struct known_calls *known;
    size_t known_size;
    struct last_type *last_types;
    size_t last_type_capacity;
    size_t last_types_size;
    struct frame *frames;
    size_t frame_capacity;
    struct frame *top;
    struct frame *last_frame; /* that there is room for */
    struct exit_lottery {
        uint32_t one_in;
        uint32_t left;   /* exits to come in this round */
        uint32_t winner; /* the value of `left` at which the stack is walked */
        uint64_t seed;
    } lottery;
};

/* NULL for a thread that has not joined. Only threads.c sets it. */
extern THREAD_LOCAL struct thread *this_thread;

/* The same, for paths that count their instructions: in place of NULL it is a thread with no
 * frames, no caches and no room for any. */
extern THREAD_LOCAL struct thread *this_thread_or_none;

/* The calling thread's state, made if need be, or NULL on failure. */
struct thread *threads_join(void);

/* The same without making it, and even before it has joined a forked child. NULL if there is none.
 * Safe in a signal handler, and needs no lock. */
struct thread *threads_own(void);

/* Gives up the calling thread's state, if it has any, for the caller to discard. */
struct thread *threads_leave(void);

/* The ring is the caller's to free. */
void threads_discard(struct thread *thread);

struct thread *threads_first(void);
#define FOR_EACH_THREAD(each)                                                                      \
    for (struct thread * (each) = threads_first(); (each); (each) = (each)->next)

/* Turns the inline calls of every thread off, or on again. */
void threads_switch(bool on);

/* Tells every thread that a handle which it may remember now stands for something else. */
void threads_mark_stale(void);

/* These two are for the thread itself, without the lock. The first empties its caches if they are
 * stale. The second does that, and then looks in its memo. */
void threads_refresh(struct thread *thread);
uint64_t threads_recall(struct thread *thread, struct memo_key key);

/* In a forked child: sends the thread's next call down the slow path, and sets aside the parent's
 * other threads. The one that forked keeps its name and its open phases. */
void threads_detach_after_fork(void);

/* One of the threads that were set aside, for the caller to discard, or NULL. */
struct thread *threads_take_inherited(void);

#endif
