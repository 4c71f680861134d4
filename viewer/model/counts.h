/* Replays one process's flushes, and the totals that stand in for flushes, into tallies. */
#ifndef VIEWER_MODEL_COUNTS_H
#define VIEWER_MODEL_COUNTS_H

#include "viewer/model/definitions.h"

struct counting {
    const struct definitions *definitions;
    uint64_t time; /* of the last flush, since the process began */
    bool has_flush;
    GArray *taken; /* by cell: how much of its total earlier totals have brought */
    uint64_t flushes_taken;
    uint32_t ages_left; /* in the totals that are being read, each of which counts as a flush */
    bool ignores_totals;

    /* A log may give CPU time seldom, or only at its end. These count the flushes that have had
     * counts since it was last given, outside the window and in it. */
    uint64_t awaiting_cpu[2];
    struct trace_optional counted_at; /* the time of the last of those, or of the CPU time */
};

void counting_init(struct counting *counting, const struct definitions *definitions);
void counting_clear(struct counting *counting);

/* One flush may take several events. */
void counts_replay(struct counting *counting, const struct trace_counts *counts);

/* Totals add what earlier totals did not. So in the window no flush may come before them: only
 * before the window, after it, or from the start of the process can a replay leap. */
void counts_begin_totals(struct counting *counting, const struct trace_index *index);
void counts_replay_totals(struct counting *counting, const struct trace_counts *totals);
void counts_end_totals(struct counting *counting);

/* Frees the live bytes of each process that ended before the last tenth of its run or window, or
 * before another one started. Those that end with the run keep theirs: it is what was never freed.
 */
void counts_release_ended(struct model *model);

#endif
