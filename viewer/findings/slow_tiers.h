/* What the rules share that find code running below the top tier. */
#ifndef VIEWER_FINDINGS_SLOW_TIERS_H
#define VIEWER_FINDINGS_SLOW_TIERS_H

#include "viewer/findings/claims.h"
#include "viewer/model/cause_facts.h"
#include "viewer/model/code.h"

/* So many falls out of compiled code, in one process, are "again and again". */
enum { MANY_FALLS = 5 };

/* The finding that advises less compiling, where a long warm-up would advise more. */
#define COMPILER_COST "compiling costs more than it saves"

/* No trace says how much faster better code would be, so these rules give the time at stake. Traces
 * of format 1.1 keep the estimate that they were released with, which is half of it. */
static inline double top_tier_saving(const struct model *model) {
    return model->has_account ? 1 : 0.5;
}

/* A compiler may rightly take this long to get to a method, or to warm up. Where samples have no
 * time, so many of them stand for it. */
static inline bool is_long_for_a_compiler(const struct model *model, double weight) {
    return weight >= (model->contents & HAS_SAMPLED_TIME ? 250e6 : 25);
}

/* The cell of one kind with the greatest count, among a method's and its sites'; or NULL. */
const struct cell *commonest_reason(const struct method *method, enum trace_cell_kind kind);

/* A finding that claims the method's time below the top tier. `advice` is for when the reason is no
 * curable cause. */
struct finding *slow_tier_finding(struct finder *finder, const char *what,
                                  const struct method *method, const struct cell *reason,
                                  const char *advice);

/* Ends the evidence's sentence with the reason, which may be NULL. */
void describe_reason(struct finding *finding, const struct cell *reason);

#endif
