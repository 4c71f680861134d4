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

/* A track holds the lanes of one thread, or of loose spans. */
struct track *track_new(struct model *model, const struct process *process, const char *name);

static inline bool track_is_loose(const struct track *track) {
    bool is_loose = track->loose;
    for (int which = 0; which < LOOSE_TRACKS; which++)
        is_loose |= track == track->process->merged_tracks[which];
    return is_loose;
}

/* The thread's name, and its process's id where there are several. The caller frees it. */
char *track_label(const struct model *model, const struct track *track);

#endif
