/* Merging more traces never makes a finding vanish. */
#ifndef VIEWER_FINDINGS_MERGED_H
#define VIEWER_FINDINGS_MERGED_H

#include "viewer/findings/finding.h"

/* Makes sure that the merged traces' list has each of `findings`, which are those of the model of
 * one of the traces alone. It keeps no pointer into that model. */
void keep_findings_of_one_trace(struct finder *finder, const struct model *alone,
                                const GPtrArray *findings);

#endif
