/* The report: one web page that needs no other file. */
#ifndef VIEWER_PRINT_HTML_PAGE_H
#define VIEWER_PRINT_HTML_PAGE_H

#include <stdio.h>

#include "viewer/views/report.h"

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

/* What the models must be loaded with. */
unsigned html_needs(void);

void html_print_page(FILE *out, const struct html_subject *subject,
                     const struct report_options *options);

#endif
