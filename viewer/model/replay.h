/* Reads traces into a model, a little at a time if need be. The last trace may still be growing. */
#ifndef VIEWER_MODEL_REPLAY_H
#define VIEWER_MODEL_REPLAY_H

#include "viewer/model/labels.h"
#include "viewer/model/lifetime.h"
#include "viewer/model/source.h"
#include "viewer/model/units.h"

struct replay_options {
    unsigned needs;
    struct window window;
    const GArray *process_windows; /* of struct window; if given, they stand in for `window` */
    uint64_t origin;               /* the earliest start, if it is known */
    struct unit_rules units;
    struct narrowing narrowing;
    const char *span_filter; /* see struct model */
    const struct observer *observer;
    bool may_be_empty; /* the last trace is yet to be written */
};

/* Up to this size, all spans are read even if no view needs them. */
enum { LONG_TRACE_BYTES = 1024 * 1024 };

enum replay_state { REPLAY_BUSY, REPLAY_CAUGHT_UP, REPLAY_FAILED };

struct replay;

/* The sources, and what the options point to, must outlive the replay. */
struct replay *replay_new(GPtrArray *sources, const struct replay_options *options);
void replay_free(struct replay *replay);

/* Works until `deadline`, on g_get_monotonic_time's clock. When it has caught up the model is
 * ready to read, and a later call takes in what has been written since. */
enum replay_state replay_advance(struct replay *replay, gint64 deadline, GError **error);

/* The pointer may change while the replay is busy. */
struct model *replay_model(const struct replay *replay);

/* From 0 to 1. */
double replay_progress(const struct replay *replay);

/* Whether a replay with NEED_ONLY_SKETCH would be much quicker than one without. */
bool replay_can_sketch(GPtrArray *sources);

/* Replays everything, and closes what is still open. NULL on failure. */
struct model *replay_all(GPtrArray *sources, const struct replay_options *options, GError **error);

/* The model of one of a model's `merged_sources`, or NULL if it can no longer be read. */
struct model *replay_alone(const struct model *merged, struct source *source);

#endif
