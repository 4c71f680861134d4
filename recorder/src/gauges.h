/* Cells that hold a reading or a maximum rather than a sum. All threads share them. */
#ifndef RECORDER_GAUGES_H
#define RECORDER_GAUGES_H

#include "format/writer.h"
#include "jitstat.h"

struct gauge;

/* NULL once the session has failed. */
struct gauge *gauges_add(struct trace_cell cell);

/* For a max cell. It needs no lock. */
void gauge_raise(struct gauge *gauge, int64_t value);

/* Returns whether any had changed. */
bool gauges_write(struct trace_writer *writer, uint64_t time);

/* In a forked child, whose gauges start from the parent's last values. */
void gauges_forget_written(void);

static inline enum trace_unit trace_unit_of(jitstat_unit unit) {
    if (unit == JITSTAT_BYTES)
        return TRACE_UNIT_BYTES;
    return unit == JITSTAT_NANOSECONDS ? TRACE_UNIT_NANOSECONDS : TRACE_UNIT_COUNT;
}

#endif
