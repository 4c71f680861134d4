/* A table as people see it: one set of columns for all its levels, the first being the tree. */
#ifndef VIEWER_TABLE_GRID_H
#define VIEWER_TABLE_GRID_H

#include "viewer/table/table.h"

enum { NO_COLUMN = -1, ALL_ATTRIBUTES = -2 };

/* A screen has thousands separators, and the lines of sites. */
enum medium { MEDIUM_PRINT, MEDIUM_SCREEN };

struct grid_column {
    const char *name;
    unsigned flags;
    int index[MOST_LEVELS];
};

struct grid {
    const struct table *table;
    GArray *columns;
    char *tree_name;
    enum medium medium;
    unsigned style;
    GString *scratch;
    struct words buffer;
};

/* Covers the levels from `first_depth` down to the deepest row that is shown. */
struct grid *grid_new(const struct table *table, uint32_t first_depth, enum medium medium);
void grid_free(struct grid *grid);

static inline const struct grid_column *grid_column(const struct grid *grid, guint index) {
    return &g_array_index(grid->columns, struct grid_column, index);
}

/* A row above the grid's first depth is a total, and gives what it has under the same names. */
struct value grid_value(const struct grid *grid, const struct row *row, guint column);

/* Not yet safe to show, and valid until the next call. */
const char *grid_words(struct grid *grid, const struct row *row, guint column);

bool grid_aligns_left(const struct grid *grid, guint column);

/* Whether the total has a value in any column of the grid. */
bool grid_has_total(const struct grid *grid);

/* Appends "name value, name value" for the row's columns that have one of these flags. */
void row_describe(GString *out, const struct table *table, const struct row *row, unsigned flags,
                  unsigned style);

#endif
