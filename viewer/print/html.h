/* One self-contained web page, made of tree tables. */
#ifndef VIEWER_PRINT_HTML_H
#define VIEWER_PRINT_HTML_H

#include <stdio.h>

#include "viewer/model/model.h"
#include "viewer/table/table.h"

/* A part of the page that is being written. Each stops once `out` is longer than `limit`, and says
 * so, which keeps the page small however large the trace is. */
struct html {
    GString *out;
    size_t limit;
};

typedef void html_drawer(struct html *html, const struct table *table);

/* Any table: as one grid, or as one for each top row if that is its layout. */
html_drawer html_draw_table;

/* The table of findings, as a numbered list. */
html_drawer html_draw_findings;

/* A table of names and values, as tiles. */
html_drawer html_draw_figures;

/* A tree of calls with a `share` column, as a flame graph. */
html_drawer html_draw_flame;

/* Each top row as a heading, with its children as a listing. */
html_drawer html_draw_listings;

struct html_section {
    const char *title;
    html_drawer *draw;
    const struct table *table;
    size_t most_bytes;
};

/* The models need NEED_HISTORY and NEED_GC. `baseline` may be NULL. */
void html_print_page(FILE *out, const struct model *model, const struct model *baseline,
                     const struct html_section *sections, size_t count);

/* ---- For the files that draw ---- */

/* A text from a trace, fit for the content of an element or for an attribute in double quotes. */
void html_text(struct html *html, const char *text);

/* <tag>text</tag>, or nothing for a null. `tag` may have attributes after a space. */
void html_element(struct html *html, const char *tag, struct value value);

void html_markup(struct html *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline bool html_is_full(const struct html *html) {
    return html->out->len > html->limit;
}

/* Says that so many rows were left out for want of room, unless that is none. */
void html_note_left_out(struct html *html, size_t rows);

/* False if there is nothing to chart. */
bool html_has_charts(const struct model *model);
void html_draw_charts(struct html *html, const struct model *model, const struct model *baseline);

extern const char html_style[];
extern const char html_script[];

#endif
