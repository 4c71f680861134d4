/* What the samples of a whole run say, for the views that sum it up. samples.h defines a weight. */
#ifndef VIEWER_VIEWS_TIME_FACTS_H
#define VIEWER_VIEWS_TIME_FACTS_H

#include "viewer/model/samples.h"

/* Each site's own weight, times the share of its hits that were slow. Time that an operation
 * spends in native code is its own work, and no slow path. */
uint64_t slow_path_weight(const struct model *model);

/* As " The time is in match (48%), lex (21%) and format (9%). GC takes 12%." */
void describe_where_time_is(GString *out, const struct model *model);

/* A warning if samples cover less than half of the CPU time, or NULL. */
const char *describe_coverage(struct arena *arena, const struct model *model);

/* What the program waited for, if it was mostly not running; or NULL. */
const char *describe_waiting(struct arena *arena, const struct model *model);

#endif
