/* What the recorder keeps for each live thread. It is on the heap, so a flush never reads TLS. */
#ifndef RECORDER_THREADS_H
#define RECORDER_THREADS_H

#include <stdint.h>

#include "recorder/src/memo.h"
#include "recorder/src/session.h"

struct frame;
struct last_type;
struct ring;

struct thread {
    struct thread *previous;
    struct thread *next;
    uint64_t id;
    char *name;

    /* cell_count cells that the thread increments, then what the flush last read from each */
    uint64_t *cells;
    size_t cell_count;
    struct ring *ring;

    /* The rest is the thread's own, and needs no lock. */
    struct memo memo;
    uint32_t exits_to_skip;
    struct frame *frames;
    size_t frame_capacity;
    uint32_t depth;
    uint32_t frame_serial;
    uint32_t running; /* the innermost frame's call cell, or 0 */
    struct last_type *last_types;
    size_t last_type_capacity;
};

/* Returns 0 or an errno value. */
int threads_start(void);
void threads_stop(void);

/* The calling thread's state, made if need be. NULL once the session has failed. */
struct thread *threads_join(void);

/* The same without the lock, which it takes only for the thread's first call. */
struct thread *threads_self(void);

/* NULL for a thread that has not joined. Only threads.c sets it. */
extern THREAD_LOCAL struct thread *this_thread;

struct thread *threads_first(void);

/* In a forked child: sends the thread's next call down the slow path, which opens the new trace. */
void threads_detach_after_fork(void);

/* Frees the parent's threads. The one that forked keeps its name and its open phases. */
void threads_drop_inherited(void);

#endif
