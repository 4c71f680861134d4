/* Lines of source, for the views that quote one beside a figure. */
#ifndef VIEWER_VIEWS_QUOTES_H
#define VIEWER_VIEWS_QUOTES_H

#include "viewer/views/view.h"

/* It keeps each file that it has read, and says in the table which of them have changed. */
struct quoter {
    struct table *table;
    char *const *source_roots;
    GHashTable *listings; /* by unit */
};

struct quoter quoter_for(struct table *table, const struct view_options *options);
void quoter_clear(struct quoter *quoter);

/* Without its indent, and cut if it is long. Null if the text cannot be had. */
struct value quote_line(struct quoter *quoter, const struct method *method, uint32_t line);

#endif
