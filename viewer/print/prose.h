/* The sentences around a table, for text and Markdown alike. None is yet safe to show. */
#ifndef VIEWER_PRINT_PROSE_H
#define VIEWER_PRINT_PROSE_H

#include "viewer/table/table.h"

/* As "visit  id 7  walk.py:12". */
void prose_method_heading(GString *out, const struct table *table, const struct row *method);

/* As "About 75ms (4.0%): class written in a loop, at walk.py:12 in visit". */
void prose_finding_heading(GString *out, const struct table *table, const struct row *finding);

/* How many sites are hidden under `parent` or, if that is NULL, under any row that is shown. */
void prose_hidden_sites(GString *out, const struct table *table, const struct row *parent);

/* The total's own figures, and then the table's notes. */
GPtrArray *prose_footer(const struct table *table);

#endif
