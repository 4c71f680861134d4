#include "viewer/model/counts.h"

#include "viewer/model/history.h"

static void record(struct model *model, struct tally *tally, uint64_t time, uint64_t value) {
    if (tally->combine == TRACE_SUM)
        tally->value = saturating_add(tally->value, value);
    if (model->history)
        history_add(model->history, tally, time, value);
}

/* A reading from before the window still stands when the window opens. */
static void take_reading(struct cell *cell, int64_t reading, uint64_t time, bool in_window) {
    if (in_window) {
        bool has_earlier = cell->has_range || cell->has_value;
        int64_t lowest = cell->has_range ? cell->lowest : (int64_t)cell->tally.value;
        int64_t highest = cell->has_range ? cell->highest : (int64_t)cell->tally.value;
        cell->lowest = has_earlier ? MIN(lowest, reading) : reading;
        cell->highest = has_earlier ? MAX(highest, reading) : reading;
        cell->has_range = true;
    }
    if (time >= cell->read_at) {
        cell->tally.value = (uint64_t)reading;
        cell->read_at = time;
        cell->has_value = true;
    }
}

void counts_replay(const struct definitions *definitions, const struct trace_counts *counts,
                   uint32_t flush) {
    struct model *model = definitions->model;
    const struct process *process = definitions->process;
    uint64_t time = process->start + counts->time;
    bool in_window = window_holds(process->window, time);
    uint64_t hits[2] = {0};
    for (const struct trace_count *count = counts->items; count < counts->items + counts->size;
         count++) {
        struct tally *tally = definitions->by_ref[TRACE_CELL]->pdata[count->cell];
        if (!tally)
            continue;
        struct cell *cell = tally->role == TALLY_OF_CELL ? (struct cell *)tally : NULL;
        if (!cell && count->value > 0)
            model->contents |= HAS_HITS;
        if (cell && tally->combine == TRACE_LAST && time < process->window.to)
            take_reading(cell, (int64_t)count->value, time, in_window);
        if (!in_window)
            continue;
        tally->moved_at = MAX(tally->moved_at, flush);
        record(model, tally, time, count->value);
        if (!cell) {
            hits[tally->role] = saturating_add(hits[tally->role], count->value);
            continue;
        }
        if (tally->combine == TRACE_MAX) {
            tally->value = MAX(tally->value, count->value);
            cell->has_value = true;
        }
        if (cell->key.kind == TRACE_CELL_EXIT || cell->key.kind == TRACE_CELL_EXIT_SKIPPED)
            record(model, &model->all_exits, time, count->value);
        if (model->observer && model->observer->cell)
            model->observer->cell(model->observer->context, process, cell, time, count->value);
    }
    for (int role = TALLY_FAST; in_window && role <= TALLY_SLOW; role++)
        record(model, &model->all_hits[role], time, hits[role]);
    if (in_window)
        model->flushes = MAX(model->flushes, flush);
}
