/* One process's threads. The first of a run get a track each. Later ones borrow a track for as long
 * as they have a span open, so threads that come and go take no more memory than those alive. */
#ifndef VIEWER_MODEL_THREADS_H
#define VIEWER_MODEL_THREADS_H

#include "viewer/model/tracks.h"

struct threads {
    struct loose_spans *spans;
    GPtrArray *by_ref; /* of struct thread; NULL once one that borrows has exited */
    GPtrArray *idle;   /* tracks to borrow */
    GPtrArray *tracks; /* all of the process's */
};

void threads_init(struct threads *threads, struct loose_spans *spans);
void threads_clear(struct threads *threads);

void threads_define(struct threads *threads, uint32_t ref, const struct trace_thread *defined);

/* As track_replay and track_settle. */
bool threads_replay(struct threads *threads, const struct trace_spans *batch, uint64_t offset);
void threads_settle(struct threads *threads, bool finished);

#endif
