/* The part of a trace that the user chose: a window of time, and some phases or threads. */
#ifndef VIEWER_MODEL_SELECTION_H
#define VIEWER_MODEL_SELECTION_H

#include "viewer/model/replay.h"

/* Any may be NULL. */
struct selection {
    const char *from; /* a time or a mark's name */
    const char *to;
    const char *phase; /* a pattern; see labels.h */
    const char *thread;
};

static inline bool selection_is_whole(struct selection selection) {
    return !selection.from && !selection.to && !selection.phase && !selection.thread;
}

/* `outline` supplies the marks. A process that has a mark of that name is cut at its own, and
 * others at the earliest. `process_windows` gets one struct window for each process. */
bool selection_resolve(struct selection selection, const struct model *outline,
                       struct window *window, GArray *process_windows, GError **error);

/* Waits for every pipe among the sources to end. */
bool sources_drain(GPtrArray *sources, GError **error);

/* Reads the sources to their ends, and replays the selected part. NULL on failure. */
struct model *selection_load(struct selection selection, GPtrArray *sources,
                             struct replay_options options, GError **error);

#endif
