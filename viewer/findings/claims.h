/* Shares sampled time out among findings. A claim is a fraction of the samples within some reach of
 * a site. Where claims on one sample add up to more than all of it, each gets its part of the
 * whole, so no time is ever promised twice. */
#ifndef VIEWER_FINDINGS_CLAIMS_H
#define VIEWER_FINDINGS_CLAIMS_H

#include "viewer/findings/finding.h"

/* Beside enum trace_reach: only time that better code would save. */
enum { REACH_BELOW_TOP_TIER = 1 << 30 };

GHashTable *claims_new(void);

/* A finding makes all its claims before the next one makes any. */
void claim_at_site(struct finder *finder, struct finding *finding, guint site_index, uint32_t reach,
                   double fraction);

/* With no method, the claim is on every sample. */
void claim_method(struct finder *finder, struct finding *finding, const struct method *method,
                  uint32_t reach, double fraction);

/* The tiers that code could rise from, as a set. A compiled tier that nothing was compiled to only
 * says that the code was compiled, and is not one of them. */
GHashTable *tiers_below_top(const struct model *model);

#endif
