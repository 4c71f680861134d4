#include "recorder/src/gauges.h"

#include <stdatomic.h>

#include "recorder/src/definitions.h"
#include "recorder/src/session.h"
#include "recorder/src/threads.h"

struct gauge {
    _Atomic int64_t value;
    _Atomic int64_t lowest; /* these two cover the time since the last flush */
    _Atomic int64_t highest;
    int64_t written;
    bool has_written;
    bool is_maximum;
    uint32_t ref;
    struct gauge *next;
};

static struct gauge *first;

struct gauge *gauges_add(struct trace_cell cell) {
    struct trace_entry *entry =
        definitions_add(&(struct trace_event){.kind = TRACE_CELL, .cell = cell});
    if (!entry || entry->note.pointer)
        return entry ? entry->note.pointer : NULL;
    struct gauge *gauge = session_allocate(sizeof *gauge);
    if (!gauge)
        return NULL;
    gauge->lowest = INT64_MAX;
    gauge->highest = INT64_MIN;
    gauge->is_maximum = entry->event.cell.combine == TRACE_MAX;
    gauge->ref = entry->event.ref;
    gauge->next = first;
    first = entry->note.pointer = gauge;
    return gauge;
}

void gauge_raise(struct gauge *gauge, int64_t value) {
    int64_t highest = atomic_load_explicit(&gauge->highest, memory_order_relaxed);
    while (value > highest && !atomic_compare_exchange_weak(&gauge->highest, &highest, value)) {
    }
}

static void widen(struct gauge *gauge, int64_t value) {
    int64_t lowest = atomic_load_explicit(&gauge->lowest, memory_order_relaxed);
    while (value < lowest && !atomic_compare_exchange_weak(&gauge->lowest, &lowest, value)) {
    }
    gauge_raise(gauge, value);
}

/* Writes the extremes, then the latest value, leaving out what would say nothing new. */
static bool write_readings(struct gauge *gauge, struct trace_writer *writer, uint64_t time) {
    int64_t lowest = atomic_exchange(&gauge->lowest, INT64_MAX);
    int64_t highest = atomic_exchange(&gauge->highest, INT64_MIN);
    int64_t value = gauge->value;
    if (lowest >= value && highest <= value && gauge->has_written && gauge->written == value)
        return false;
    if (lowest < value)
        trace_write_reading(writer, time, gauge->ref, lowest);
    if (highest > value)
        trace_write_reading(writer, time, gauge->ref, highest);
    trace_write_reading(writer, time, gauge->ref, value);
    gauge->written = value;
    gauge->has_written = true;
    return true;
}

bool gauges_write(struct trace_writer *writer, uint64_t time) {
    bool any = false;
    for (struct gauge *gauge = first; gauge; gauge = gauge->next) {
        if (gauge->highest == INT64_MIN && gauge->lowest == INT64_MAX)
            continue;
        if (gauge->is_maximum)
            trace_write_count(writer, time, gauge->ref,
                              (uint64_t)atomic_exchange(&gauge->highest, INT64_MIN));
        any |= gauge->is_maximum || write_readings(gauge, writer, time);
    }
    return any;
}

void gauges_forget_written(void) {
    for (struct gauge *gauge = first; gauge; gauge = gauge->next) {
        bool has_value = !gauge->is_maximum && (gauge->has_written || gauge->highest != INT64_MIN);
        gauge->lowest = has_value ? gauge->value : INT64_MAX;
        gauge->highest = has_value ? gauge->value : INT64_MIN;
        gauge->has_written = false;
    }
}

jitstat_gauge jitstat_define_gauge(const char *name, jitstat_unit unit) {
    struct trace_cell cell = {
        .kind = TRACE_CELL_GAUGE, .unit = trace_unit_of(unit), .name = trace_text_of(name)};
    jitstat_gauge gauge = {0};
    if (session_enter()) {
        gauge.state = gauges_add(cell);
        session_leave();
    }
    return gauge;
}

void jitstat_set_gauge(jitstat_gauge gauge, int64_t value) {
    struct gauge *state = gauge.state;
    if (state && threads_self()) {
        state->value = value;
        widen(state, value);
    }
}

void jitstat_add_gauge(jitstat_gauge gauge, int64_t change) {
    struct gauge *state = gauge.state;
    if (state && threads_self())
        widen(state,
              (int64_t)((uint64_t)atomic_fetch_add(&state->value, change) + (uint64_t)change));
}

int64_t jitstat_read_gauge(jitstat_gauge gauge) {
    const struct gauge *state = gauge.state;
    return state ? state->value : 0;
}
