/* Writes tree tables out. The caller checks the stream for errors. */
#ifndef VIEWER_PRINT_PRINT_H
#define VIEWER_PRINT_PRINT_H

#include <stdio.h>

#include "viewer/model/model.h"
#include "viewer/table/table.h"

struct printed {
    const char *name;
    const struct table *table;
};

struct printout {
    const struct model *model;
    const struct model *baseline; /* or NULL */
    const struct printed *views;
    size_t size;
};

typedef void printer(FILE *out, const struct printout *printout);
printer print_text, print_json, print_csv, print_markdown;

/* Adds the member "rows" to the JSON object that `line` has left open. */
void json_print_rows(FILE *out, GString *line, const struct table *table, const struct row *parent);

/* Writes the line and a newline, and empties it. */
static inline void print_line(FILE *out, GString *line) {
    g_string_append_c(line, '\n');
    fwrite(line->str, 1, line->len, out);
    g_string_truncate(line, 0);
}

#endif
