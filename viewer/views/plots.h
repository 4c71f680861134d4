/* The numbers behind charts over time, for any medium. Each is a new array of `width` columns over
 * a window, in which NAN is no data. The model needs NEED_HISTORY. */
#ifndef VIEWER_VIEWS_PLOTS_H
#define VIEWER_VIEWS_PLOTS_H

#include "viewer/model/model.h"

double *plot_tally(const struct model *model, const struct tally *tally, struct window window,
                   int width);

/* From 0 to 1. `hits` is a pair, by TALLY_FAST and TALLY_SLOW. */
double *plot_typerate(const struct model *model, const struct tally *hits, struct window window,
                      int width);

double *plot_exits(const struct model *model, const struct site *site, struct window window,
                   int width);

/* The most bytes that were live, of those that were sampled. */
double *plot_live(const struct model *model, struct window window, int width);

/* The tier's share of the samples, from 0 to 1. */
double *plot_tier(const struct model *model, const struct tier *tier, struct window window,
                  int width);

/* Turns values into heights from 0 to 1: from 0, or from a negative lowest value, to the highest,
 * which is returned. */
double plot_scale(double *values, int width);

/* What a method's code did in one column. */
struct code_column {
    const struct tier *tier;        /* that it ran in at the column's end; NULL is not compiled */
    const struct code_event *event; /* one of the column's, a setback if there is any; or NULL */
    bool is_unknown;                /* the events here were left out */
};

/* The method must have a history. */
struct code_column *plot_code(const struct method *method, struct window window, int width);

static inline int plot_column_of(struct window window, int width, uint64_t time) {
    double part = (double)(time - MIN(time, window.from)) / (double)MAX(window.to - window.from, 1);
    return (int)MIN(part * width, width - 1);
}

#endif
