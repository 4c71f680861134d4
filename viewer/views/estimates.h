/* What each finding would gain, as a time and as a share of the run. */
#ifndef VIEWER_VIEWS_ESTIMATES_H
#define VIEWER_VIEWS_ESTIMATES_H

#include "viewer/views/finder.h"

/* What the costs of one list are shares of. They all have the same whole, so they can be added. */
struct scale {
    double weight;      /* of all samples */
    double nanoseconds; /* of the run */
    double counts;      /* for a list in which nothing has a time */
    bool has_times;
    double shrink; /* below 1 if the estimates come to more than the whole run */
};

struct scale scale_of(const struct model *model, const GPtrArray *findings);

bool is_listed(const struct finding *finding, const struct scale *scale);

/* Either is null where there is no telling. */
struct value cost_of(const struct finding *finding, const struct scale *scale);
struct value gain_of(const struct model *model, double weight, double nanoseconds);

#endif
