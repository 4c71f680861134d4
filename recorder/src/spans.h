/* Each thread's ring of span edges: the thread fills it, and whoever has the lock drains it. */
#ifndef RECORDER_SPANS_H
#define RECORDER_SPANS_H

#include "format/writer.h"
#include "recorder/src/threads.h"

/* Queues one of the rarer steps behind the thread's edges, copying its texts. It needs no lock. */
void spans_push(enum trace_step_kind kind, struct trace_detail detail);

/* Encodes all that the thread has published. Returns how many of its spans are then open. */
uint32_t spans_drain(struct thread *thread);

/* Drains the rings that are filling up. */
void spans_drain_filling(void);

/* The thread's open spans as of its last drain, or NULL. */
const struct trace_lane *spans_lane(const struct thread *thread);

/* Writes the thread's name, if it has spans for the name to go with. */
void spans_rename(struct thread *thread);

/* Drains the ring of a thread that is exiting, and ends what it left open. */
void spans_finish(struct thread *thread);

void spans_free(struct thread *thread);

/* In a forked child. The phases that `forker`, if any, had open go on from time 0. */
void spans_restart(struct thread *forker);

#endif
