/* Encodes events into a fixed buffer. It never allocates, so a signal handler can use it. */
#ifndef FORMAT_WRITER_H
#define FORMAT_WRITER_H

#include "format/ledger.h"

/* Receives whole events. After it returns false, the writer discards everything. */
typedef bool trace_sink(void *context, const char *bytes, size_t size);

/* One thread's open spans, which every batch repeats. Zero it and set `thread`. */
struct trace_lane {
    uint32_t thread;
    uint32_t depth;
    uint64_t too_deep;        /* open spans past TRACE_MAX_DEPTH, which are only counted */
    uint64_t too_deep_phases; /* of those: bit `phase % 64` */
    struct trace_frame stack[TRACE_MAX_DEPTH];
};

enum { TRACE_WRITER_BYTES = 512 * 1024 };

struct trace_writer {
    trace_sink *sink;
    void *context;
    struct trace_ledger *ledger; /* set it to have totals; see totals.h */
    bool failed;
    uint64_t handed_over; /* bytes */
    size_t used;
    struct {
        enum trace_kind kind; /* TRACE_HEADER while none is open */
        const struct trace_lane *lane;
        size_t length_at;
        uint32_t items;
        uint32_t item_limit;
        uint32_t cell;
        uint32_t age;
        uint64_t time;
    } batch;
    char bytes[TRACE_WRITER_BYTES];
};

void trace_writer_init(struct trace_writer *writer, trace_sink *sink, void *context);

/* Hands all that is buffered to the sink. False if the sink has ever failed. */
bool trace_writer_flush(struct trace_writer *writer);

static inline uint64_t trace_writer_position(const struct trace_writer *writer) {
    return writer->handed_over + writer->used;
}

/* Ends the open batch. Call it before freeing a lane, whose address identifies its batch. */
void trace_writer_end_batch(struct trace_writer *writer);

/* Any event but a batch. A header of minor version 0 gets the current version, and a list is cut
 * at 64 KiB of text. */
void trace_write(struct trace_writer *writer, const struct trace_event *event);

/* The calls below gather their items into batches of bounded size. */

/* An amount for a sum cell, or a reading for a max cell. Ascending cells encode smallest. */
void trace_write_count(struct trace_writer *writer, uint64_t time, uint32_t cell, uint64_t value);

/* A reading for a last cell. */
void trace_write_reading(struct trace_writer *writer, uint64_t time, uint32_t cell, int64_t value);

/* For totals.c. */
void trace_write_total(struct trace_writer *writer, uint64_t time, uint32_t age,
                       struct trace_count total);

/* An empty flush: the process was still alive at `time`. */
void trace_write_heartbeat(struct trace_writer *writer, uint64_t time);

void trace_write_begin(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                       uint32_t phase);
void trace_write_end(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                     uint32_t phase);
void trace_write_step(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                      enum trace_step_kind kind, const struct trace_detail *detail);

#endif
