/* Copies one process's spans, and if asked replaces the short plain ones with their sums. */
#ifndef VIEWER_COMPACT_SPANS_H
#define VIEWER_COMPACT_SPANS_H

#include "format/writer.h"
#include "viewer/compact/intervals.h"

struct copied_spans {
    struct trace_writer *writer;
    const struct intervals *intervals;
    bool sums_short_ones;
    GByteArray *is_plain; /* by phase */
    GHashTable *threads;  /* by ref: those that have a span open or a sum to write */
    struct trace_lane *lane;
    uint64_t summed;
};

void spans_init(struct copied_spans *spans, struct trace_writer *writer,
                const struct intervals *intervals, bool sums_short_ones);
void spans_clear(struct copied_spans *spans);

/* Takes note of any phase that the event defines. */
void spans_define(struct copied_spans *spans, const struct trace_event *event);

/* False past the limit of nested phases. */
bool spans_add(struct copied_spans *spans, const struct trace_spans *batch);

/* Writes all that has been held back. */
void spans_write(struct copied_spans *spans);

#endif
