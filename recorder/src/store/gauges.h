/* Cells that hold a reading or a maximum rather than a sum. All threads share them. */
#ifndef RECORDER_GAUGES_H
#define RECORDER_GAUGES_H

#include <stdatomic.h>

#include "format/writer.h"
#include "recorder/src/store/definitions.h"

struct gauge {
    _Atomic int64_t value;
    _Atomic int64_t lowest; /* these two cover the time since the last flush */
    _Atomic int64_t highest;
    int64_t written;
    bool has_written;
    bool is_maximum;
    uint32_t cell;
    struct gauge *next;
    struct gauge *next_spare;
};

/* NULL on failure. The gauge is the note of its cell's definition. */
struct gauge *gauges_add(struct trace_cell cell);
void gauges_give_back(struct gauge *gauge);

/* They take a value into the highest, or into both extremes, and need no lock. */
void gauge_raise(struct gauge *gauge, int64_t value);
void gauge_widen(struct gauge *gauge, int64_t value);

/* Returns whether any had changed. */
bool gauges_write(struct trace_writer *writer, uint64_t time);

/* For a new trace, whose gauges start from their last values. */
void gauges_restart(void);

#endif
