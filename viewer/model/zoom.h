/* Finds the spans that the timeline shows. Zoomed out, the lanes (lanes.h) have enough detail.
 * Zoomed in past their grain, the spans on screen are read from the trace again. */
#ifndef VIEWER_MODEL_ZOOM_H
#define VIEWER_MODEL_ZOOM_H

#include "viewer/model/model.h"

/* What one column of one lane holds. */
struct slot {
    const struct phase *phase; /* of the longest span, or NULL if it is empty */
    uint64_t start;            /* of that span's stretch, to tell neighbours apart */
    uint64_t longest;
    uint64_t busy;
    bool is_single; /* the longest span is known alone, and is at least a column long */
    bool grazes;    /* that span covers less than half of the column */
};

/* Fills `lanes` rows of `columns` slots, each `step` long, for the depths from `first_depth`. */
struct canvas {
    uint64_t from;
    uint64_t step;
    int columns;
    uint32_t first_depth;
    uint32_t lanes;
    struct slot *slots;
};
void zoom_paint(const struct model *model, const struct track *track, const struct canvas *canvas);

/* The span of a lane that starts at `time`, or else the longest that touches `around`. Its phase is
 * NULL if there is none. It has no attributes. */
struct span zoom_span_at(const struct track *track, uint32_t depth, uint64_t time,
                         struct window around);

/* The caller drops them. */
GArray *zoom_attributes(const struct span *span);

/* The nearest span of a phase that starts after or before `time`, on any track. Its phase is NULL
 * if there is none, and its end is not known. */
struct span zoom_neighbour(const struct model *model, const struct phase *phase, uint64_t time,
                           bool forwards);

#endif
