#include "viewer/compact/flushes.h"

#include "format/totals.h"
#include "viewer/base/order.h"

struct joined_cell {
    uint64_t value;
    int64_t lowest; /* these two are for a last cell */
    int64_t highest;
    uint8_t combine;
    bool has_moved;
};

void flushes_init(struct joined_flushes *flushes, struct trace_writer *writer,
                  const struct intervals *intervals) {
    *flushes = (struct joined_flushes){writer, intervals,
                                       g_array_new(FALSE, TRUE, sizeof(struct joined_cell)),
                                       g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

void flushes_clear(struct joined_flushes *flushes) {
    g_array_unref(flushes->cells);
    g_array_unref(flushes->moved);
}

void flushes_define(struct joined_flushes *flushes, const struct trace_event *event) {
    if (event->kind == TRACE_HEADER)
        g_array_set_size(flushes->cells, 1);
    else if (event->kind == TRACE_SITE && event->site.fast_cell != 0)
        g_array_set_size(flushes->cells, flushes->cells->len + 2);
    else if (event->kind == TRACE_CELL)
        g_array_append_vals(flushes->cells,
                            &(struct joined_cell){.combine = (uint8_t)event->cell.combine}, 1);
}

static void add_count(struct joined_cell *cell, uint64_t value) {
    int64_t reading = (int64_t)value;
    if (!cell->has_moved)
        *cell = (struct joined_cell){0, reading, reading, cell->combine, true};
    cell->value = cell->combine == TRACE_SUM       ? saturating_add(cell->value, value)
                  : cell->combine == TRACE_BALANCE ? cell->value + value
                  : cell->combine == TRACE_MAX     ? MAX(cell->value, value)
                                                   : value;
    cell->lowest = MIN(cell->lowest, reading);
    cell->highest = MAX(cell->highest, reading);
}

void flushes_add(struct joined_flushes *flushes, const struct trace_counts *counts) {
    flushes->taken += !flushes->is_open || counts->time != flushes->time;
    if (counts->time < flushes->time || counts->time >= flushes->end)
        flushes_write(flushes);
    if (!flushes->is_open)
        flushes->end = interval_end(flushes->intervals, counts->time);
    flushes->is_open = true;
    flushes->time = counts->time;
    for (const struct trace_count *count = counts->items; count < counts->items + counts->size;
         count++) {
        struct joined_cell *cell = &g_array_index(flushes->cells, struct joined_cell, count->cell);
        if (!cell->has_moved)
            g_array_append_val(flushes->moved, count->cell);
        add_count(cell, count->value);
    }
}

static int by_ref(gconstpointer left, gconstpointer right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void write_readings(const struct joined_flushes *flushes, uint32_t ref,
                           const struct joined_cell *cell) {
    const int64_t readings[] = {cell->lowest, cell->highest, (int64_t)cell->value};
    for (size_t i = 0; i < 3; i++)
        if (i == 2 || readings[i] != readings[2])
            trace_write_reading(flushes->writer, flushes->time, ref, readings[i]);
}

void flushes_write(struct joined_flushes *flushes) {
    if (!flushes->is_open)
        return;
    g_array_sort(flushes->moved, by_ref);
    trace_write_heartbeat(flushes->writer, flushes->time);
    for (guint i = 0; i < flushes->moved->len; i++) {
        uint32_t ref = g_array_index(flushes->moved, uint32_t, i);
        struct joined_cell *cell = &g_array_index(flushes->cells, struct joined_cell, ref);
        if (cell->combine == TRACE_LAST)
            write_readings(flushes, ref, cell);
        else if (cell->combine == TRACE_BALANCE)
            trace_write_reading(flushes->writer, flushes->time, ref, (int64_t)cell->value);
        else
            trace_write_count(flushes->writer, flushes->time, ref, cell->value);
        cell->has_moved = false;
    }
    trace_write_totals_if_due(flushes->writer);
    g_array_set_size(flushes->moved, 0);
    flushes->is_open = false;
    flushes->written++;
}
