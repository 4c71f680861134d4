/* What the timeline draws, in bounded memory. When the lanes fill up, the model's grain grows and
 * neighbouring spans within one grain become one stretch. A longer span always stands alone. */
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

/* Adds the part of a span that is in the window. One that has not ended replaces the last such. */
void lanes_add(struct model *model, struct track *track, const struct span *span, bool ended);

/* Adds a span that has ended to the first lane with room, and sets its depth to that. */
void lanes_add_anywhere(struct model *model, struct track *track, struct span *span);

/* Lays a loose track's spans out again, each in the first lane with room. */
void lanes_pack(struct track *track);

/* The index of the first stretch that ends at or after `time`. */
guint lane_first_reaching(const struct lane *lane, uint64_t time);

#endif
