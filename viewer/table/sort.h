/* Orders a table's rows among their siblings. Every sort is stable, and nulls come last. */
#ifndef VIEWER_TABLE_SORT_H
#define VIEWER_TABLE_SORT_H

#include "viewer/table/table.h"

/* By nature, measurements fall and names and places rise. */
enum direction { DIRECTION_NATURAL, DIRECTION_RISING, DIRECTION_FALLING };

bool column_falls(const struct column *column, enum direction direction);

/* Orders every level that has the column. */
void table_sort(struct table *table, const char *column, enum direction direction);

/* Call it once all rows are added. It adds them up into the total, and puts them in order. */
struct table *table_finish(struct table *table);

/* Compares two siblings, given as pointers to pointers to rows, with `context`. */
void row_sort_children(struct row *parent, GCompareDataFunc compare, const void *context);

#endif
