#include "viewer/model/counts.h"

#include "viewer/base/hash.h"
#include "viewer/model/history.h"

enum { FLUSHES_UNTIL_STALE = TRACE_MAX_AGE };

static void record(struct model *model, struct tally *tally, uint64_t time, uint64_t value) {
    if (tally->combine == TRACE_SUM)
        tally->value = saturating_add(tally->value, value);
    if (model->history)
        history_add(model->history, tally, time, value);
}

/* A gauge that was last read before the window still has that value when the window opens. */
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
    struct tier *tier = cell->key.tier;
    if (cell->key.kind == TRACE_CELL_ALLOCATED)
        record(model, &model->all_allocated, time, value);
    else if (tier)
        record(model, cell->key.kind == TRACE_CELL_SAMPLES ? &tier->samples : &tier->time, time,
               value);
}

/* Bytes that became live before the window are still live in it, but are not in its history. */
static void take_change(struct model *model, struct cell *cell, uint64_t time, uint64_t change,
                        bool in_window) {
    bool falls = (int64_t)change < 0;
    struct balance *balances[] = {cell->balance, &model->all_live};
    for (size_t i = 0; i < G_N_ELEMENTS(balances); i++) {
        balances[i]->value = (int64_t)((uint64_t)balances[i]->value + change);
        if (in_window)
            record(model, falls ? &balances[i]->falls : &balances[i]->rises, time,
                   falls ? -change : change);
    }
    cell->tally.value = (uint64_t)MAX(cell->balance->value, 0);
}

static void hold(struct process *process, struct cell *cell, uint64_t change) {
    if (!process->held)
        process->held = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint64_t *bytes = g_hash_table_lookup(process->held, cell);
    if (!bytes)
        g_hash_table_insert(process->held, cell, bytes = g_new0(uint64_t, 1));
    *bytes += change;
}

static void release(struct model *model, struct process *process) {
    FOR_EACH_ENTRY (entry, process->held)
        if (*(int64_t *)entry.value > 0)
            take_change(model, entry.key, process->end, -*(uint64_t *)entry.value,
                        window_holds(process->window, process->end));
    g_clear_pointer(&process->held, g_hash_table_unref);
}

/* The processes are those of one trace. */
static void release_among(struct model *model, struct process **first, struct process **last) {
    enum { LAST_PART = 10 };
    struct window run = {UINT64_MAX, 0};
    uint64_t last_start = 0;
    for (struct process **each = first; each <= last; each++) {
        run.from = MIN(run.from, (*each)->start);
        run.to = MAX(run.to, MIN((*each)->end, model->window.to));
        last_start =
            (*each)->start < model->window.to ? MAX(last_start, (*each)->start) : last_start;
    }
    uint64_t ending = run.to - (run.to - MIN(run.from, run.to)) / LAST_PART;
    for (struct process **each = first; each <= last; each++)
        if ((*each)->held && (*each)->complete && (*each)->end < MAX(last_start, ending))
            release(model, *each);
}

void counts_release_ended(struct model *model) {
    struct process **all = (struct process **)model->processes->pdata;
    for (guint first = 0, last = 0; first < model->processes->len; first = ++last) {
        while (last + 1 < model->processes->len && all[last + 1]->source == all[first]->source)
            last++;
        release_among(model, all + first, all + last);
    }
}

static void pair_with_cpu(struct counting *counting, uint64_t time, bool in_window, bool is_cpu) {
    struct model *model = counting->definitions->model;
    if (!counting->counted_at.known || counting->counted_at.value != time) {
        counting->awaiting_cpu[in_window]++;
        model->flushes_with_counts += in_window;
    }
    counting->counted_at = trace_known(time);
    if (is_cpu) {
        model->flushes_of_stray_cpu += counting->awaiting_cpu[!in_window];
        memset(counting->awaiting_cpu, 0, sizeof counting->awaiting_cpu);
    }
}

static void take_count(struct model *model, struct cell *cell, uint64_t time, uint64_t value) {
    if (kind_is_sampled(cell->key.kind))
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

void counting_init(struct counting *counting, const struct definitions *definitions) {
    *counting = (struct counting){definitions, .taken = g_array_new(FALSE, TRUE, sizeof(uint64_t))};
}

void counting_clear(struct counting *counting) {
    g_array_unref(counting->taken);
}

/* Moves on to `time`, and says whether that is in the window. */
static bool advance(struct counting *counting, uint64_t time) {
    const struct process *process = counting->definitions->process;
    struct history *history = counting->definitions->model->history;
    bool in_window = window_holds(process->window, process->start + time);
    if (in_window && history)
        history_add_flush(history, (struct window){process->start + MIN(counting->time, time),
                                                   process->start + time});
    counting->time = time;
    counting->has_flush = true;
    return in_window;
}

static void take_counts(struct counting *counting, const struct trace_counts *counts,
                        struct window window) {
    const struct definitions *definitions = counting->definitions;
    struct model *model = definitions->model;
    const struct process *process = definitions->process;
    uint64_t time = process->start + counts->time;
    bool in_window = window_holds(window, time);
    uint64_t hits[2] = {0};
    bool has_cpu = false;
    for (const struct trace_count *count = counts->items; count < counts->items + counts->size;
         count++) {
        struct tally *tally = definitions->by_ref[TRACE_CELL]->pdata[count->cell];
        if (!tally)
            continue;
        struct cell *cell = tally->role == TALLY_OF_CELL ? (struct cell *)tally : NULL;
        if (!cell && count->value > 0)
            model->contents |= HAS_HITS;
        if (cell && tally->combine == TRACE_LAST && time < window.to)
            take_reading(cell, (int64_t)count->value, time, in_window);
        if (cell && cell->key.kind == TRACE_CELL_LIVE && time < window.to) {
            take_change(model, cell, time, count->value, in_window);
            hold(definitions->process, cell, count->value);
        }
        has_cpu |= cell && cell->key.kind == TRACE_CELL_CPU_TIME;
        if (!in_window || (cell && cell->key.kind == TRACE_CELL_LIVE))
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
    if (counts->size > 0 && !process->is_account)
        pair_with_cpu(counting, time, in_window, has_cpu);
    for (int role = TALLY_FAST; in_window && role <= TALLY_SLOW; role++)
        record(model, &model->all_hits[role], time, hits[role]);
}

void counts_replay(struct counting *counting, const struct trace_counts *counts) {
    const struct definitions *definitions = counting->definitions;
    if ((!counting->has_flush || counts->time != counting->time) && advance(counting, counts->time))
        count_flush(definitions->model->is_recent, definitions->process);
    take_counts(counting, counts, definitions->process->window);
}

void counts_begin_totals(struct counting *counting, const struct trace_index *index) {
    const struct process *process = counting->definitions->process;
    uint64_t flushes = index->flushes - MIN(counting->flushes_taken, index->flushes);
    counting->ignores_totals = process->start + index->time >= process->window.to;
    counting->flushes_taken = index->flushes;
    counting->ages_left = flushes > 0 && advance(counting, index->time)
                              ? (uint32_t)MIN(flushes, TRACE_MAX_AGE + 1)
                              : 0;
}

static void count_flushes_down_to(struct counting *counting, uint32_t age) {
    for (; counting->ages_left > age; counting->ages_left--)
        count_flush(counting->definitions->model->is_recent, counting->definitions->process);
}

void counts_replay_totals(struct counting *counting, const struct trace_counts *totals) {
    const struct definitions *definitions = counting->definitions;
    const GPtrArray *tallies = definitions->by_ref[TRACE_CELL];
    struct trace_count *gains = g_memdup2(totals->items, totals->size * sizeof *gains);
    g_array_set_size(counting->taken, tallies->len);
    for (size_t i = 0; i < totals->size; i++) {
        const struct tally *tally = tallies->pdata[gains[i].cell];
        uint64_t *taken = &g_array_index(counting->taken, uint64_t, gains[i].cell);
        if (tally && (tally->combine == TRACE_SUM || tally->combine == TRACE_BALANCE)) {
            gains[i].value -= tally->combine == TRACE_SUM ? MIN(*taken, gains[i].value) : *taken;
            *taken += gains[i].value;
        }
    }
    count_flushes_down_to(counting, totals->age);
    if (totals->size > 0)
        take_counts(counting, &(struct trace_counts){totals->time, 0, gains, totals->size},
                    counting->ignores_totals ? (struct window){0} : definitions->process->window);
    g_free(gains);
}

void counts_end_totals(struct counting *counting) {
    count_flushes_down_to(counting, 0);
}
