/* Compares one view of two runs. */
#ifndef VIEWER_TABLE_DIFF_H
#define VIEWER_TABLE_DIFF_H

#include "viewer/table/table.h"

/* What a key with COLUMN_MOVES, of a row of the old run, would be in the new one. */
typedef struct value diff_mover(void *context, const struct row *old, const struct column *column,
                                struct value key);

/* Takes both tables. Each measurement X gains X_old, X_change and X_ratio, and each row a `status`:
 * "new", "vanished" or null. The largest change comes first. */
struct table *table_diff(struct table *old, struct table *new, diff_mover *move, void *context);

/* Works out a row's changes and ratios from its old and new values. */
void diff_compare(const struct table *diff, struct row *row);

#endif
