#include "recorder/src/store/samples.h"

#include "recorder/src/base/clock.h"
#include "recorder/src/store/blocks.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/code.h"
#include "recorder/src/store/notices.h"
#include "recorder/src/store/packed_sites.h"
#include "recorder/src/store/retirement.h"

/* For each measure: the cells in all, and those of them that have any but the first labels. */
enum { MOST_CELLS = 256 * 1024, MOST_LABELLED_CELLS = 8 * 1024, FIRST_LABELS = 16 };

static struct measure {
    enum trace_cell_kind kind;
    enum trace_unit unit;
    size_t labelled_cells;
} measures[] = {
    [JITSTAT_CPU] = {TRACE_CELL_TIME, TRACE_UNIT_NANOSECONDS},
    [JITSTAT_WAITING] = {TRACE_CELL_WAITING, TRACE_UNIT_NANOSECONDS},
    [JITSTAT_ALLOCATED] = {TRACE_CELL_ALLOCATED, TRACE_UNIT_BYTES},
    [JITSTAT_LIVE] = {TRACE_CELL_LIVE, TRACE_UNIT_BYTES},
};

static atomic_bool has_lost_others;

static struct loss {
    enum trace_cell_kind kind;
    uint32_t cell;
    _Atomic uint64_t amount;
} lost_time = {.kind = TRACE_CELL_LOST_TIME}, lost_samples = {.kind = TRACE_CELL_LOST_SAMPLES};

void samples_lose(uint64_t count, uint64_t nanoseconds) {
    lost_samples.amount += count;
    lost_time.amount += nanoseconds;
}

static void lose(const struct sample *sample) {
    if (sample->measure == JITSTAT_CPU)
        samples_lose(sample->count, sample->amount);
    else
        has_lost_others = true;
    if (sample->block != 0)
        blocks_place(sample->block, 0, 0);
}

void samples_add(struct sample *sample) {
    sample->count = 1;
    if (!sample_buffer_add(sample))
        lose(sample);
}

/* Bytes stay live after the code that allocated them has gone, so their cells must outlast it. */
static uint32_t site_at(const struct sample *sample, size_t depth) {
    uint32_t id = sample->stack[depth].index;
    if (id & PACKED_BIT)
        id = packed_sites_define(sample->packed, sample->packed_size, id);
    const struct definition *site = definitions_get(TRACE_SITE, id);
    if (site && site->event.site.method && (sample->block != 0 || sample->measure == JITSTAT_LIVE))
        retirement_pin(definitions_get(TRACE_METHOD, site->event.site.method));
    return id_of(site);
}

/* Fills in the innermost site and its callers. False if there was no room for the callers. */
static bool define_stack(const struct sample *sample, struct trace_cell *cell) {
    size_t innermost = 0;
    for (; innermost < sample->depth && cell->owner == 0; innermost++)
        cell->owner = site_at(sample, innermost);
    for (size_t depth = sample->depth; depth > innermost; depth--) {
        uint32_t site = site_at(sample, depth - 1);
        if (site != 0 && (cell->subject = code_add_stack(site, (uint32_t)cell->subject)) == 0)
            return false;
    }
    return true;
}

static uint32_t tier_of(const struct sample *sample) {
    if (sample->measure != JITSTAT_WAITING)
        return id_of(definitions_get(TRACE_TIER, sample->tier));
    uint32_t kind = TRACE_FIRST_WAIT + (uint32_t)lesser(sample->tier, JITSTAT_WAIT_OTHER);
    return id_of(definitions_add(&(struct trace_event){
        .kind = TRACE_TIER, .tier = {trace_text_of(trace_wait_name(kind)), kind}}));
}

/* A sample that would make a cell past a limit loses its labels first, and then its callers. */
static struct trace_cell describe(const struct sample *sample) {
    struct measure *measure = &measures[sample->measure];
    struct trace_cell cell = {
        .kind = measure->kind,
        .unit = measure->unit,
        .flags = TRACE_SAMPLED | (sample->is_cut ? TRACE_OTHER : 0),
        .name = trace_text_of(sample->measure == JITSTAT_CPU ? NULL : sample->detail),
        .context = tier_of(sample),
        .labels = labels_define(sample->labels)};
    bool has_callers = define_stack(sample, &cell);
    if (has_callers && definitions_find_cell(cell) != 0)
        return cell;
    bool is_full = definitions_count_cells(measure->kind) >= MOST_CELLS;
    if (cell.labels > FIRST_LABELS && ++measure->labelled_cells > MOST_LABELLED_CELLS)
        cell.labels = labels_define_other(cell.labels);
    if (!has_callers || (is_full && definitions_find_cell(cell) == 0)) {
        cell.subject = 0;
        cell.name.size = 0;
        cell.flags |= TRACE_OTHER;
    }
    return cell;
}

uint32_t samples_cell_of(const struct sample *sample) {
    return definitions_add_cell(describe(sample));
}

static void count(const struct sample *sample) {
    struct trace_cell cell = describe(sample);
    cells_add(definitions_add_cell(cell), sample->amount);
    if (sample->measure == JITSTAT_CPU) {
        cell.kind = TRACE_CELL_SAMPLES;
        cell.unit = TRACE_UNIT_COUNT;
        cells_add(definitions_add_cell(cell), sample->count);
    } else if (sample->block != 0) {
        cell.kind = TRACE_CELL_LIVE;
        uint32_t live = definitions_add_cell(cell);
        cells_add(live, sample->amount);
        blocks_place(sample->block, live, sample->amount);
    }
}

static void count_losses(void) {
    cells_add(lost_time.cell, atomic_exchange(&lost_time.amount, 0));
    cells_add(lost_samples.cell, atomic_exchange(&lost_samples.amount, 0));
}

static void define_loss(struct loss *loss, enum trace_unit unit) {
    if (loss->cell == 0)
        loss->cell = definitions_add_cell((struct trace_cell){.kind = loss->kind, .unit = unit});
}

void samples_collect(bool is_patient) {
    if (!sample_buffer_is_empty() || lost_time.amount != 0 || lost_samples.amount != 0) {
        define_loss(&lost_time, TRACE_UNIT_NANOSECONDS);
        define_loss(&lost_samples, TRACE_UNIT_COUNT);
        sample_buffer_take(count, is_patient);
        count_losses();
    }
    blocks_settle();
    if (atomic_exchange(&has_lost_others, false))
        notices_add("Samples of waits or allocations came faster than they could be kept, so those "
                    "figures are too low.");
}

bool samples_have_been_taken(void) {
    return lost_time.cell != 0;
}

void samples_abandon(void) {
    sample_buffer_take(lose, false);
    count_losses();
}

void samples_restart(void) {
    sample_buffer_take(lose, false);
    lost_time.amount = lost_samples.amount = 0;
    has_lost_others = false;
    blocks_restart();
}
