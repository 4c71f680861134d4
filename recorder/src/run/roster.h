/* Every thread of the process, whether or not it ever calls the recorder, while sampling is on. */
#ifndef RECORDER_ROSTER_H
#define RECORDER_ROSTER_H

#include <sys/types.h>

#include "recorder/src/run/weights.h"
#include "recorder/src/store/threads.h"

enum { NO_TIMER = -1 };

struct member {
    _Atomic pid_t id;      /* 0 for a free entry */
    bool is_excused;       /* the recorder's own thread, or one that is exiting */
    uint32_t listed_in;    /* the last listing that had it */
    struct thread *joined; /* NULL if it has not called the recorder */

    /* timers.c keeps these. */
    _Atomic int timer;
    struct scales cpu;
    uint64_t ticked; /* its CPU time by the kernel's ticks, at its last sample */
    long sleeps;     /* how often it had slept by then */
    uint64_t sample_cost;

    /* waits.c keeps these. */
    struct scales waiting;
    uint64_t looked_at; /* 0 before the first look */
    uint64_t ran;       /* its CPU time then */
    uint64_t queued;    /* its time spent waiting for a core, then */
    uint64_t still_since;
    uint32_t wait_cell;
    atomic_bool has_new_wait;
    uint64_t wait_cell_era;
    _Atomic uint64_t core_wait; /* for its next sample of CPU time to place */
};

/* False on failure. */
bool roster_prepare(void);

/* Adds new threads, and removes those that have ended. Each is passed to the matching function.
 * It does not allocate. */
void roster_update(void (*added)(struct member *), void (*removed)(struct member *));

/* The thread's entry, made if need be. NULL if there is no room. */
struct member *roster_add(pid_t thread);
void roster_remove(struct member *member);

/* NULL if there is none. Safe in a signal handler, and needs no lock. */
struct member *roster_find(pid_t thread);

struct member *roster_begin(void);
struct member *roster_end(void);
#define FOR_EACH_MEMBER(each)                                                                      \
    for (struct member * (each) = roster_begin(); (each) != roster_end(); (each)++)                \
        if ((each)->id != 0)

/* Empties it, and closes its file. */
void roster_clear(void);

#endif
