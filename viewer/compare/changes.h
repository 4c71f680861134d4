/* The methods that explain how one run's samples differ from another's. */
#ifndef VIEWER_COMPARE_CHANGES_H
#define VIEWER_COMPARE_CHANGES_H

#include "viewer/compare/side.h"
#include "viewer/model/samples.h"

/* A model, and what its weights are multiplied by to be those of one run. */
struct weighed_run {
    const struct model *model;
    double scale;
    double wait_scale;
};

/* A method of the user's has the weight of the libraries that it calls. A library's method has a
 * part of that again, so the two kinds do not add up. */
struct change {
    const struct method *method; /* the new run's, unless only the old one has it */
    bool is_own;
    double weights[SIDES];
    uint32_t line;               /* that changed most, in the run where it weighs more; or 0 */
    const struct method *callee; /* under which most of the change is; or NULL */
};

static inline double change_amount(const struct change *change) {
    return change->weights[NEW] - change->weights[OLD];
}

/* Of struct change, greatest first, without those too small to matter. Waits for a core, and idle
 * ones, are left out. */
GArray *changes_between(const struct weighed_run runs[SIDES], enum measure_id measure);

/* The same for exact hits, and only for the user's methods. A library's hits are shared among its
 * callers by their numbers of calls. */
GArray *changes_of_work(const struct weighed_run runs[SIDES]);

#endif
