/* What draws each part of the page. page.c lists the parts. */
#ifndef VIEWER_PRINT_HTML_PARTS_H
#define VIEWER_PRINT_HTML_PARTS_H

#include "viewer/print/html/markup.h"
#include "viewer/print/html/subject.h"

/* A part that has no view gets no table. One that writes nothing is left out. */
typedef void html_drawer(struct html *html, const struct table *table);

/* Any table: as one grid, or as one for each top row if that is its layout. */
html_drawer html_draw_table;

/* Each top row as a heading, with its children as lines of source. */
html_drawer html_draw_listings;

/* A table of names and values, as tiles. */
html_drawer html_draw_figures;

html_drawer html_draw_findings, html_draw_flame, html_draw_growth, html_draw_memory,
    html_draw_charts;

/* Which runs the page is about and, for two, which is faster. */
void html_draw_header(struct html *html, const struct html_subject *subject);

#endif
