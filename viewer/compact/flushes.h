/* Joins one process's flushes, an interval at a time. */
#ifndef VIEWER_COMPACT_FLUSHES_H
#define VIEWER_COMPACT_FLUSHES_H

#include "format/writer.h"
#include "viewer/compact/intervals.h"

struct joined_flushes {
    struct trace_writer *writer;
    const struct intervals *intervals;
    GArray *cells; /* by ref */
    GArray *moved; /* their refs */
    bool is_open;
    uint64_t time; /* of the last flush that was taken */
    uint64_t end;  /* of its interval */
    uint64_t taken;
    uint64_t written;
};

void flushes_init(struct joined_flushes *flushes, struct trace_writer *writer,
                  const struct intervals *intervals);
void flushes_clear(struct joined_flushes *flushes);

/* Takes note of any cells that the event defines. */
void flushes_define(struct joined_flushes *flushes, const struct trace_event *event);
void flushes_add(struct joined_flushes *flushes, const struct trace_counts *counts);

/* Writes what has been added as one flush, at the time of the last. */
void flushes_write(struct joined_flushes *flushes);

#endif
