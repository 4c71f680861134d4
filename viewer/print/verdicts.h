/* One line for each check, and under a failure the rows at fault. */
#ifndef VIEWER_PRINT_VERDICTS_H
#define VIEWER_PRINT_VERDICTS_H

#include "viewer/print/print.h"
#include "viewer/table/check.h"

struct verdict_style {
    FILE *out;
    bool markdown;
    const char *obstacle; /* why the check fails whatever its figures, or NULL */
};

/* Writes the sentence, indented if it is about a row, and empties it. */
void print_verdict_line(struct verdict_style style, bool is_row, GString *sentence);

/* Returns whether the check passed. */
bool print_verdict(struct verdict_style style, const struct check *check, const struct table *table,
                   const struct verdict *verdict);

#endif
