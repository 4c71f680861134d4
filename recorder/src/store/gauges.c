#include "recorder/src/store/gauges.h"

#include "recorder/src/store/cells.h"

/* A gauge is never freed, as a thread may still point to one whose code has been retired. It stays
 * in the list, and waits for other code. */
static struct gauge *first;
static struct gauge *first_spare;

static struct gauge *new_gauge(bool belongs_to_code) {
    struct gauge *gauge = belongs_to_code ? first_spare : NULL;
    if (gauge) {
        first_spare = gauge->next_spare;
    } else if ((gauge = state_allocate(sizeof *gauge))) {
        gauge->next = first;
        CRASH_FENCE();
        first = gauge;
    }
    return gauge;
}

struct gauge *gauges_add(struct trace_cell cell) {
    struct definition *definition =
        definitions_add(&(struct trace_event){.kind = TRACE_CELL, .cell = cell});
    if (!definition || definition->note.pointer)
        return definition ? definition->note.pointer : NULL;
    struct gauge *gauge = new_gauge(cell.owner != 0);
    if (!gauge)
        return NULL;
    gauge->lowest = INT64_MAX;
    gauge->highest = INT64_MIN;
    gauge->has_written = false;
    gauge->is_maximum = definition->event.cell.combine == TRACE_MAX;
    CRASH_FENCE();
    gauge->cell = definition->id;
    return definition->note.pointer = gauge;
}

void gauges_give_back(struct gauge *gauge) {
    gauge->cell = 0;
    gauge->next_spare = first_spare;
    first_spare = gauge;
}

void gauge_raise(struct gauge *gauge, int64_t value) {
    int64_t highest = atomic_load_explicit(&gauge->highest, memory_order_relaxed);
    while (value > highest && !atomic_compare_exchange_weak(&gauge->highest, &highest, value)) {
    }
}

void gauge_widen(struct gauge *gauge, int64_t value) {
    int64_t lowest = atomic_load_explicit(&gauge->lowest, memory_order_relaxed);
    while (value < lowest && !atomic_compare_exchange_weak(&gauge->lowest, &lowest, value)) {
    }
    gauge_raise(gauge, value);
}

/* Writes the extremes, then the latest value, leaving out what would say nothing new. */
static bool write_readings(struct gauge *gauge, struct trace_writer *writer, uint64_t time,
                           uint32_t ref) {
    int64_t lowest = atomic_exchange(&gauge->lowest, INT64_MAX);
    int64_t highest = atomic_exchange(&gauge->highest, INT64_MIN);
    int64_t value = gauge->value;
    if (lowest >= value && highest <= value && gauge->has_written && gauge->written == value)
        return false;
    if (lowest < value)
        trace_write_reading(writer, time, ref, lowest);
    if (highest > value)
        trace_write_reading(writer, time, ref, highest);
    trace_write_reading(writer, time, ref, value);
    gauge->written = value;
    gauge->has_written = true;
    return true;
}

bool gauges_write(struct trace_writer *writer, uint64_t time) {
    bool any = false;
    for (struct gauge *gauge = first; gauge; gauge = gauge->next) {
        uint32_t ref = cells_ref(gauge->cell);
        if (ref == 0 || (gauge->highest == INT64_MIN && gauge->lowest == INT64_MAX))
            continue;
        if (gauge->is_maximum)
            trace_write_count(writer, time, ref,
                              (uint64_t)atomic_exchange(&gauge->highest, INT64_MIN));
        any |= gauge->is_maximum || write_readings(gauge, writer, time, ref);
    }
    return any;
}

void gauges_restart(void) {
    for (struct gauge *gauge = first; gauge; gauge = gauge->next) {
        bool has_value = !gauge->is_maximum && (gauge->has_written || gauge->highest != INT64_MIN);
        gauge->lowest = has_value ? gauge->value : INT64_MAX;
        gauge->highest = has_value ? gauge->value : INT64_MIN;
        gauge->has_written = false;
    }
}
