#include "recorder/src/flush.h"

#include "recorder/src/cells.h"
#include "recorder/src/clock.h"
#include "recorder/src/definitions.h"
#include "recorder/src/gauges.h"
#include "recorder/src/output.h"
#include "recorder/src/session.h"
#include "recorder/src/spans.h"
#include "recorder/src/watches.h"

enum { HEARTBEAT_NS = 1000000000 };

static volatile bool writer_is_out;
static uint64_t last_stamp;
static uint64_t last_counts;

struct trace_writer *flush_borrow_writer(void) {
    if (writer_is_out)
        return NULL;
    writer_is_out = true;
    CRASH_FENCE();
    trace_catalog_write(definitions_catalog(), output_writer());
    return output_writer();
}

void flush_return_writer(void) {
    CRASH_FENCE();
    writer_is_out = false;
}

/* Strictly increasing, so that a mark falls between two flushes and never on one. */
static uint64_t next_stamp(void) {
    uint64_t now = clock_now();
    last_stamp = now > last_stamp ? now : last_stamp + 1;
    return last_stamp;
}

static uint64_t processor_time(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void write_counts(struct trace_writer *writer, bool has_open_spans, bool dying) {
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        cells_harvest(thread);
    watches_harvest();
    uint64_t time = next_stamp();
    bool changed = cells_write(writer, time);
    changed |= gauges_write(writer, time);
    /* Should the process be killed while it waits in a phase, that phase still gets its time. */
    if (changed || dying || (has_open_spans && time - last_counts >= HEARTBEAT_NS)) {
        trace_write_heartbeat(writer, time);
        last_counts = time;
    }
}

static uint64_t flush_then_write(struct trace_event *last, uint64_t *its_time, bool dying) {
    bool has_open_spans = false;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        has_open_spans |= spans_drain(thread) > 0;
    struct trace_writer *writer = flush_borrow_writer();
    if (!writer)
        return 0;
    uint64_t before = processor_time();
    write_counts(writer, has_open_spans, dying);
    if (last) {
        *its_time = next_stamp();
        trace_write(writer, last);
    }
    uint64_t cost = processor_time() - before;
    trace_writer_flush(writer);
    flush_return_writer();
    return cost;
}

uint64_t flush_all(void) {
    return flush_then_write(NULL, NULL, false);
}

void flush_in_crash(void) {
    flush_then_write(NULL, NULL, true);
}

void flush_and_mark(struct trace_text name) {
    struct trace_event event = {.kind = TRACE_MARK, .mark.name = name};
    flush_then_write(&event, &event.mark.time, false);
}

void flush_last(void) {
    struct trace_event event = {.kind = TRACE_END};
    flush_then_write(&event, &event.end.time, false);
}

void flush_restart(void) {
    definitions_catalog()->written = NULL;
    last_stamp = last_counts = 0;
}

void jitstat_flush(void) {
    if (session_enter()) {
        flush_all();
        session_leave();
    }
}

void jitstat_mark(const char *name) {
    struct trace_text text = trace_text_of(name);
    if (session_enter()) {
        flush_and_mark(text);
        session_leave();
    }
}
