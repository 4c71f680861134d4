/* The report: one web page that needs no other file. */
#ifndef VIEWER_PRINT_HTML_PAGE_H
#define VIEWER_PRINT_HTML_PAGE_H

#include <stdio.h>

#include "viewer/print/html/subject.h"
#include "viewer/views/report.h"

/* What the models must be loaded with. */
unsigned html_needs(void);

void html_print_page(FILE *out, const struct html_subject *subject,
                     const struct report_options *options);

#endif
