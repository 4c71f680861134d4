/* What the samples of a whole run say, for the views that sum it up. Weights are of samples.h. */
#ifndef VIEWER_VIEWS_TIME_FACTS_H
#define VIEWER_VIEWS_TIME_FACTS_H

#include "viewer/model/samples.h"

/* Each site's own weight, times the share of its hits that were slow. */
uint64_t slow_path_weight(const struct model *model);

/* Of the tiers of one kind. */
uint64_t kind_weight(const struct model *model, enum trace_tier_kind kind);

/* As " The time is in match (48%), lex (21%) and format (9%). GC takes 12%." */
void describe_where_time_is(GString *out, const struct model *model);

#endif
