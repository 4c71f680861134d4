/* Each tally over time, in bounded memory: when it fills up, neighbouring moments are merged. */
#ifndef VIEWER_MODEL_HISTORY_H
#define VIEWER_MODEL_HISTORY_H

#include "viewer/model/cells.h"
#include "viewer/model/spans.h"

struct history;

/* An amount, or for a last cell a signed reading. */
struct point {
    uint64_t time;
    uint64_t value;
};

struct history *history_new(void);
void history_free(struct history *history);

/* Starts a flush at `stretch.to`, which holds what its process counted since `stretch.from`. */
void history_add_flush(struct history *history, struct window stretch);
void history_add(struct history *history, struct tally *tally, uint64_t time, uint64_t value);

/* A new array of struct point, by time. */
GArray *history_points(const struct history *history, const struct tally *tally);

/* From the flush before a point's to its own. */
struct window history_stretch(const struct history *history, struct point point);

/* Adds the tally to `count` equal columns over `window`. A flush's amount is spread over the time
 * since the flush before it; a last cell gives its highest reading. NAN is no data, and a column
 * that has some keeps it. */
void history_plot(const struct history *history, const struct tally *tally, struct window window,
                  double *columns, int count);

#endif
