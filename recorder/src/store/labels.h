/* The labels of a sample: its thread's name, and the phases that were open there. */
#ifndef RECORDER_LABELS_H
#define RECORDER_LABELS_H

#include "recorder/src/base/thread_files.h"
#include "recorder/src/store/threads.h"

struct labels {
    const char *thread;
    const jitstat_phase *phases; /* outermost first */
    size_t phase_count;
};

/* The calling thread's. These two are safe in a signal handler, and need no lock. `phases` has room
 * for JITSTAT_SAMPLE_PHASES. */
const char *labels_own_name(void);
size_t labels_own_phases(jitstat_phase *phases);

/* The name that the system has for the calling thread is kept, since reading it takes system calls.
 * This reads it again, for a thread may be renamed at any time. Safe in a signal handler. */
void labels_read_system_name(void);

/* The same for any thread. `thread` is NULL for one that has not called the recorder. */
const char *labels_name_of(const struct thread *thread, pid_t id, char room[THREAD_NAME_BYTES]);
size_t labels_phases_of(struct thread *thread, jitstat_phase *phases);

/* The id of the labels' definition, or of a coarser one if there are too many. */
uint32_t labels_define(struct labels labels);

/* The id that stands for any labels, for when they would make too many cells. */
uint32_t labels_define_other(uint32_t instead_of);

/* In a forked child, whose one thread is now the main one. */
void labels_forget(void);

#endif
