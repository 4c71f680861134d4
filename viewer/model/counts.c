#include "viewer/model/counts.h"

#include "viewer/model/history.h"

enum { FLUSHES_UNTIL_STALE = 10 };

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

/* A tally that has never moved points at flush 0. That stops being recent once any process has
 * flushed ten times. */
static void count_flush(GByteArray *is_recent, const struct process *process) {
    if (is_recent->len > MOST_FLUSHES)
        return;
    g_byte_array_append(is_recent, &(guint8){true}, 1);
    uint32_t own = is_recent->len - process->first_flush;
    if (own >= FLUSHES_UNTIL_STALE)
        is_recent->data[own == FLUSHES_UNTIL_STALE ? 0 : is_recent->len - 1 - FLUSHES_UNTIL_STALE] =
            false;
}

/* A cell that changed in a process's last flushes is not stale, even if other processes ran on. */
static void note_move(struct tally *tally, const GByteArray *is_recent,
                      const struct process *process) {
    uint32_t last = tally->moved_at;
    if (last == 0 || last >= process->first_flush || !is_recent->data[last])
        tally->moved_at = is_recent->len - 1;
}

/* There are too many stacks to keep a history of each, so a sample adds to that of its tier. */
static void take_sample(struct model *model, struct cell *cell, uint64_t time, uint64_t value) {
    cell->tally.value = saturating_add(cell->tally.value, value);
    if (cell->key.tier)
        record(model,
               cell->key.kind == TRACE_CELL_TIME ? &cell->key.tier->time : &cell->key.tier->samples,
               time, value);
}

static void take_count(struct model *model, struct cell *cell, uint64_t time, uint64_t value) {
    if (cell_feeds(cell, TRACE_TOPIC_TIME))
        take_sample(model, cell, time, value);
    else
        record(model, &cell->tally, time, value);
    if (cell->tally.combine == TRACE_MAX) {
        cell->tally.value = MAX(cell->tally.value, value);
        cell->has_value = true;
    }
    if (cell_feeds(cell, TRACE_TOPIC_EXITS))
        record(model, &model->all_exits, time, value);
}

void counts_replay(const struct definitions *definitions, const struct trace_counts *counts,
                   uint64_t previous) {
    struct model *model = definitions->model;
    const struct process *process = definitions->process;
    uint64_t time = process->start + counts->time;
    bool in_window = window_holds(process->window, time);
    uint64_t hits[2] = {0};
    if (in_window && counts->time != previous) {
        count_flush(model->is_recent, process);
        uint64_t since = process->start + (previous == NO_FLUSH_YET ? 0 : previous);
        if (model->history)
            history_add_flush(model->history, (struct window){MIN(since, time), time});
    }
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
        note_move(tally, model->is_recent, process);
        if (!cell) {
            record(model, tally, time, count->value);
            hits[tally->role] = saturating_add(hits[tally->role], count->value);
            continue;
        }
        take_count(model, cell, time, count->value);
        if (model->observer && model->observer->cell)
            model->observer->cell(model->observer->context, process, cell, time, count->value);
    }
    for (int role = TALLY_FAST; in_window && role <= TALLY_SLOW; role++)
        record(model, &model->all_hits[role], time, hits[role]);
}
