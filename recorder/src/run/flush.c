#include "recorder/src/run/flush.h"

#include "format/totals.h"
#include "recorder/src/base/budget.h"
#include "recorder/src/file/output.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/gauges.h"
#include "recorder/src/store/history.h"
#include "recorder/src/store/own_time.h"
#include "recorder/src/store/retirement.h"
#include "recorder/src/store/samples.h"
#include "recorder/src/store/sources.h"
#include "recorder/src/store/spans.h"
#include "recorder/src/store/watches.h"
#include "recorder/src/store/writing.h"

/* Flushing takes CPU time too, so a process that is idle writes that only now and then. */
enum { HEARTBEAT_NS = NS_PER_SECOND, SWEEP_NS = NS_PER_SECOND, LEAST_CPU_NS = 2 * NS_PER_MS };

static uint64_t last_stamp;
static uint64_t last_counts;
static uint64_t last_sweep;
static uint64_t written_cpu_time;
static uint32_t cpu_cell;

/* Strictly increasing, so that a mark falls between two flushes and never on one. */
static uint64_t next_stamp(void) {
    uint64_t now = clock_now();
    last_stamp = now > last_stamp ? now : last_stamp + 1;
    return last_stamp;
}

static bool write_cpu_time(struct trace_writer *writer, uint64_t time, uint64_t least) {
    uint64_t gain = less(clock_read(CLOCK_PROCESS_CPUTIME_ID), written_cpu_time);
    if (gain < least || cells_ref(cpu_cell) == 0)
        return false;
    written_cpu_time += gain;
    trace_write_count(writer, time, cells_ref(cpu_cell), gain);
    return true;
}

static void write_counts(struct trace_writer *writer, enum flush kind, bool has_open_spans) {
    uint64_t time = next_stamp();
    bool changed = cells_write(writer, time);
    changed |= gauges_write(writer, time);
    changed |= write_cpu_time(writer, time, changed || kind != FLUSH_PERIODIC ? 1 : LEAST_CPU_NS);
    /* Should the process be killed while it waits in a phase, that phase still gets its time. */
    if (changed || kind == FLUSH_IN_HANDLER ||
        (has_open_spans && time - last_counts >= HEARTBEAT_NS)) {
        trace_write_heartbeat(writer, time);
        last_counts = time;
    }
}

static void gather(enum flush kind) {
    if (kind == FLUSH_IN_HANDLER) {
        samples_abandon();
    } else {
        samples_lose(0, timers_take_missed(false));
        samples_collect(kind == FLUSH_ALL);
        if (samples_have_been_taken())
            own_time_collect(kind == FLUSH_ALL ? 1 : LEAST_CPU_NS);
    }
    FOR_EACH_THREAD (thread)
        cells_harvest(thread);
    watches_harvest();
}

static bool should_sweep(enum flush kind) {
    return kind != FLUSH_IN_HANDLER && retirement_is_pending() &&
           (kind == FLUSH_ALL || retirement_is_due() || clock_age() - last_sweep >= SWEEP_NS);
}

static void write_all(enum flush kind, bool has_open_spans, struct trace_event *last,
                      uint64_t *its_time) {
    writing_admit(kind == FLUSH_PERIODIC ? (uint32_t)(clock_age() / NS_PER_SECOND)
                                         : ALL_BUT_FOLDED);
    struct trace_writer *writer = writing_borrow();
    if (!writer)
        return;
    sources_write(writer, kind == FLUSH_IN_HANDLER || (last && last->kind == TRACE_END));
    history_write(writer);
    write_counts(writer, kind, has_open_spans);
    if (kind != FLUSH_IN_HANDLER)
        trace_write_totals_if_due(writer);
    if (last) {
        *its_time = next_stamp();
        trace_write(writer, last);
    }
    trace_writer_flush(writer);
    writing_return();
}

static uint64_t flush_then_write(enum flush kind, struct trace_event *last, uint64_t *its_time) {
    signals_hold();
    budget_begin();
    bool has_open_spans = false;
    FOR_EACH_THREAD (thread)
        has_open_spans |= spans_drain(thread) > 0;
    uint64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID);
    gather(kind);
    bool sweeps = should_sweep(kind);
    if (sweeps)
        retirement_fold();
    write_all(kind, has_open_spans, last, its_time);
    if (sweeps) {
        retirement_release();
        last_sweep = clock_age();
    }
    budget_file(WORK_FLUSHES, budget_end());
    signals_release();
    return less(clock_read(CLOCK_THREAD_CPUTIME_ID), before);
}

uint64_t flush(enum flush kind) {
    return flush_then_write(kind, NULL, NULL);
}

void flush_and_mark(struct trace_text name) {
    struct trace_event event = {.kind = TRACE_MARK, .mark.name = name};
    flush_then_write(FLUSH_ALL, &event, &event.mark.time);
}

void flush_and_end(enum flush kind) {
    struct trace_event event = {.kind = TRACE_END};
    flush_then_write(kind, &event, &event.end.time);
}

void flush_retired(void) {
    if (state == RUNNING) {
        flush(FLUSH_PERIODIC);
    } else {
        retirement_fold();
        retirement_release();
    }
}

void flush_restart(uint64_t cpu_time) {
    last_stamp = last_counts = 0;
    written_cpu_time = cpu_time;
    cpu_cell = definitions_add_cell(
        (struct trace_cell){.kind = TRACE_CELL_CPU_TIME, .unit = TRACE_UNIT_NANOSECONDS});
}

void flush_unlock(void) {
    const char *cause = state_trouble();
    bool was_running = cause && state == RUNNING;
    if (was_running)
        flush(FLUSH_IN_HANDLER);
    if (cause) {
        if (state_is_recording())
            WARN(claim_path(), ": ", cause, "; recording stops");
        state_stop_recording();
        state_forget_trouble();
    }
    state_unlock();
    if (was_running)
        output_drain();
}
