/* What the parts of the page are written with. Text from a trace enters the page only through the
 * functions here that escape it. */
#ifndef VIEWER_PRINT_HTML_MARKUP_H
#define VIEWER_PRINT_HTML_MARKUP_H

#include "viewer/views/report.h"

/* One section of the page. It stops once `out` is longer than `limit`, and says so, which keeps the
 * page small however large the trace is. */
struct html {
    GString *out;
    size_t limit;
    const char *title;
    const struct model *model;
    const struct model *baseline; /* or NULL */
    struct report_options options;
    GHashTable *anchors; /* of the whole page; see html_anchor */
};

void html_markup(struct html *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fit for the content of an element, or for an attribute in double quotes. */
void html_text(struct html *html, const char *text);

/* <tag>text</tag>, or nothing for a null. `tag` may have attributes after a space. */
void html_element(struct html *html, const char *tag, struct value value);

/* The same for sentences, in which backticks mark code. `text` may be NULL. */
void html_prose(struct html *html, const char *tag, const char *text);

static inline bool html_is_full(const struct html *html) {
    return html->out->len > html->limit;
}

/* The same section, limited to one of so many equal parts of the room that is left. */
static inline struct html html_part_of_room(const struct html *html, size_t parts) {
    struct html part = *html;
    part.limit = html->out->len + (html->limit - MIN(html->limit, html->out->len)) / MAX(parts, 1);
    return part;
}

/* Says that so many rows were left out for want of room, unless that is none. */
void html_note_left_out(struct html *html, size_t rows);

/* Where a link leads: to a line of the source listing or, if `unit` is NULL, to a method's bar in
 * the flame graph. */
struct destination {
    enum measure_id measure;
    const char *unit;
    uint32_t number; /* the line, or the method's index */
};

/* Gives the open tag an id. Only what is drawn afterwards can link to it. */
void html_anchor(struct html *html, struct destination destination);

/* False, having written nothing, if the page lacks the destination. */
bool html_link(struct html *html, struct destination destination, const char *text);

/* The method and line that a row is about. The method is NULL if there is none. */
struct site site_of_row(const struct row *row);

#endif
