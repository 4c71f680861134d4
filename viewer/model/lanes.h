/* What the timeline draws, in bounded memory.
 *
 * A lane is one row of the timeline: the spans of a thread at one depth. It holds stretches, each
 * of which is one span or several short ones. The model's grain is the length of time below which
 * neighbouring spans share a stretch, and it grows whenever the lanes fill up. A span longer than
 * the grain always has a stretch to itself. */
#ifndef VIEWER_MODEL_LANES_H
#define VIEWER_MODEL_LANES_H

#include "viewer/model/model.h"

struct stretch {
    uint64_t start;
    uint64_t end;
    uint64_t busy;
    uint64_t longest;
    const struct phase *phase; /* of the longest span */
    uint64_t count : 62;
    uint64_t mixed : 1;     /* its spans are of several phases */
    uint64_t continues : 1; /* its first span began before the window */
};

struct lane {
    GArray *stretches;   /* by time, and they do not overlap */
    struct stretch open; /* a span that has not ended yet, if its count is 1 */
};

void lane_free(gpointer lane);

struct stretch stretch_of(const struct span *span, struct window window);

/* Adds the part of a span that is in the window. A span that has not ended becomes the lane's
 * `open` one, so adding it again as it grows does not count it twice. */
void lanes_add(struct model *model, struct track *track, const struct span *span, bool ended);

/* Adds a span that has ended to the first lane with room, and sets its depth to that. */
void lanes_add_anywhere(struct model *model, struct track *track, struct span *span);

/* Lays a loose track's spans out again, each in the first lane with room. */
void lanes_pack(struct track *track);

/* The index of the first stretch that ends at or after `time`. */
guint lane_first_reaching(const struct lane *lane, uint64_t time);

#endif
