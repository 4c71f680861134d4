/* Replays a thread's stack of spans into the phase tree, repairing what does not pair up. */
#ifndef VIEWER_MODEL_TRACKS_H
#define VIEWER_MODEL_TRACKS_H

#include "viewer/model/loose.h"

void track_clear(gpointer data);

/* `offset` is where the batch is in its file. False if it nests past TRACE_MAX_DEPTH. */
bool track_replay(struct loose_spans *spans, struct track *track, const struct trace_spans *batch,
                  uint64_t offset);

/* Charges open spans up to the process's end. If `finished`, that is where they close. */
void track_settle(struct loose_spans *spans, struct track *track, bool finished);

#endif
