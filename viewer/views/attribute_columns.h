/* A level whose fixed columns are followed by one for each attribute that its spans have. */
#ifndef VIEWER_VIEWS_ATTRIBUTE_COLUMNS_H
#define VIEWER_VIEWS_ATTRIBUTE_COLUMNS_H

#include "viewer/views/view.h"

struct attribute_columns {
    GArray *columns;
    GHashTable *by_key; /* to the column's index; 0 for a key that the view shows in its own way */
    GPtrArray *names;
};

/* `own_keys` ends with NULL. */
void attribute_columns_init(struct attribute_columns *plan, struct level fixed,
                            const char *const *own_keys);

/* Every span must be noted before the table is made. */
void attribute_columns_note(struct attribute_columns *plan, const struct span *span);
struct level attribute_columns_level(const struct attribute_columns *plan);

void attribute_columns_fill(const struct attribute_columns *plan, struct row *row,
                            const struct span *span);

/* Moves the columns into the table, at the level that was made from them. */
void attribute_columns_finish(struct attribute_columns *plan, struct table *table, unsigned level);

#endif
