/* From a view's name to the table that the user asked for: built, compared, narrowed and sorted. */
#ifndef VIEWER_VIEWS_REPORT_H
#define VIEWER_VIEWS_REPORT_H

#include "viewer/table/sort.h"
#include "viewer/views/view.h"

struct request {
    const char *name; /* as it was given; borrowed */
    const struct view *view;
    size_t top; /* N of topN, or 0 */
};

/* The error lists the views. */
bool request_parse(const char *name, struct request *request, GError **error);

enum hiding { HIDE_NOTHING, HIDE_BY_DEFAULT, HIDE_BELOW_MIN_COUNT };

/* All zero, these give the whole view. */
struct report_options {
    struct view_options view;
    const char *filter;
    const char *sort;
    enum direction direction;
    enum hiding hiding;
    uint64_t min_count;
    uint32_t depth;
};

/* `baseline` may be NULL. The table borrows from both models. */
struct table *report_build(struct request request, const struct model *model,
                           const struct model *baseline, const struct report_options *options);

/* Whether the window of this model measured anything that the view is made from. A check on a
 * view that has no data would pass only because every figure is 0. */
bool report_has_data(const struct view *view, const struct model *model,
                     const struct model *baseline, struct lens lens);

#endif
