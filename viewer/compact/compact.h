/* Rewrites a trace with fewer flushes, and with totals. */
#ifndef VIEWER_COMPACT_COMPACT_H
#define VIEWER_COMPACT_COMPACT_H

#include <stdio.h>

#include "viewer/model/source.h"

struct compaction {
    uint64_t every; /* given: flushes are joined up to each multiple of this, and each mark */

    uint64_t flushes_before;
    uint64_t flushes_after;
    uint64_t spans_summed;
    bool is_incomplete;
};

/* It refuses a trace of which it would lose anything else: one that is damaged or of a later
 * version. The caller checks the stream for errors. */
bool compact_trace(struct source *source, FILE *out, struct compaction *compaction, GError **error);

#endif
