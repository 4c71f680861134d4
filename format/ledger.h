/* What a writer must remember of a process to write its totals: 12 bytes for each cell, and where
 * the events are that a reader cannot skip. Memory comes from mmap, so that it can grow in a signal
 * handler. If it cannot grow, or flushes go back in time, no more totals are written. */
#ifndef FORMAT_LEDGER_H
#define FORMAT_LEDGER_H

#include "format/event.h"

struct __attribute__((packed, aligned(4))) ledger_cell {
    uint64_t value;      /* for a last cell, its place among the readings */
    unsigned flush : 30; /* the last that moved it, from 1 */
    unsigned combine : 2;
};

struct ledger_reading {
    uint64_t time;
    int64_t lowest;
    int64_t highest;
    int64_t latest;
};

struct ledger_array {
    void *items;
    size_t bytes;
};

enum { LEDGER_MOST_RANGES = 1024 };

/* Zero it to start. */
struct trace_ledger {
    bool is_closed;
    uint64_t header_position; /* positions count all the bytes that the writer has had */
    uint64_t start_unix_ns;
    uint64_t index_position; /* of the last index, or of the header */
    uint64_t earlier_offset;
    uint64_t time;
    uint32_t flushes;
    uint32_t cell_count;
    uint32_t moved_count;
    uint32_t reading_count;
    struct ledger_array cells; /* by ref */
    struct ledger_array readings;
    size_t range_count;
    uint64_t ranges[2 * LEDGER_MOST_RANGES];
};

void trace_ledger_clear(struct trace_ledger *ledger);

/* For the writer. An event that is no batch took the bytes from `start` to `end`. */
void ledger_note_event(struct trace_ledger *ledger, const struct trace_event *event, uint64_t start,
                       uint64_t end);
void ledger_note_flush(struct trace_ledger *ledger, uint64_t time);
void ledger_note_count(struct trace_ledger *ledger, uint32_t ref, uint64_t value);

#endif
