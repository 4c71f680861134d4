#ifndef VIEWER_PRINT_HTML_SUBJECT_H
#define VIEWER_PRINT_HTML_SUBJECT_H

#include "viewer/model/model.h"
#include "viewer/table/table.h"

/* What a page is about. Anything may be NULL, but a baseline needs a model. */
struct html_subject {
    const struct model *model;
    const struct model *baseline;
    const char *name; /* of the trace, or of the command */
    const char *baseline_name;

    /* From runs that were timed in pairs. Without them, the page compares the two models. */
    const char *verdict;
    const char *const *details; /* sentences; ends with NULL */
    const struct table *changes;
};

#endif
