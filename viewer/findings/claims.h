/* Shares sampled time out among findings, so that no time is promised twice. A claim is a fraction
 * of one sample, or of the samples within some reach of a site.
 *
 * Work that need not be done at all needs no faster code, so findings take their part of a sample
 * in turn: growth and repeated work, then waits, calls, the JIT, and last the collector. Within a
 * kind the greatest comes first, but those of the JIT share alike. */
#ifndef VIEWER_FINDINGS_CLAIMS_H
#define VIEWER_FINDINGS_CLAIMS_H

#include "viewer/findings/finding.h"
#include "viewer/model/sample_groups.h"

/* Beside enum trace_reach: only time that better code would save. */
enum { REACH_BELOW_TOP_TIER = 1 << 30 };

GHashTable *claims_new(void);

/* A finding makes all its claims before the next one makes any. */
void claim_at_site(struct finder *finder, struct finding *finding, guint site_index, uint32_t reach,
                   double fraction);

/* With no method, the claim is on every sample. */
void claim_method(struct finder *finder, struct finding *finding, const struct method *method,
                  uint32_t reach, double fraction);

/* A part of one sample. `site_index` is of the finding's sites, or NO_SITE. */
enum { NO_SITE = -1 };
void claim_sample(struct finder *finder, struct finding *finding, int site_index,
                  const struct cell *sample, double fraction);

/* Makes the group's line a site of the finding, and claims that fraction of its samples there. */
void claim_group(struct finder *finder, struct finding *finding, const struct sample_group *group,
                 double fraction);

/* The tiers that code could rise from, as a set. A compiled tier that nothing was compiled to only
 * says that the code was compiled, and is not one of them. */
GHashTable *tiers_below_top(const struct model *model);

#endif
