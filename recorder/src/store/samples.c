#include "recorder/src/store/samples.h"

#include "recorder/src/store/cells.h"
#include "recorder/src/store/code.h"
#include "recorder/src/store/places.h"

/* Of site, callers and tier. */
enum { MOST_COMBINATIONS = 256 * 1024 };

static struct loss {
    enum trace_cell_kind kind;
    uint32_t cell;
    _Atomic uint64_t amount;
} lost_time = {.kind = TRACE_CELL_LOST_TIME}, lost_samples = {.kind = TRACE_CELL_LOST_SAMPLES};

void samples_lose(uint64_t count, uint64_t nanoseconds) {
    lost_samples.amount += count;
    lost_time.amount += nanoseconds;
}

void samples_add(struct sample sample) {
    sample.count = 1;
    sample.is_cut |= sample.depth > MOST_SAMPLE_DEPTH;
    if (sample.depth > MOST_SAMPLE_DEPTH)
        sample.depth = MOST_SAMPLE_DEPTH;
    if (!sample_buffer_add(&sample))
        samples_lose(1, sample.nanoseconds);
}

static uint32_t site_at(const struct sample *sample, size_t depth) {
    uint32_t site = sample->stack[depth].index;
    return site & PLACE_BIT ? places_define(sample->places, sample->places_size, site)
                            : id_of(definitions_get(TRACE_SITE, site));
}

/* Fills in the innermost site and its callers. False if there was no room for the callers. */
static bool place_sample(const struct sample *sample, struct trace_cell *cell) {
    size_t innermost = 0;
    for (; innermost < sample->depth && cell->owner == 0; innermost++)
        cell->owner = site_at(sample, innermost);
    for (size_t depth = sample->depth; depth > innermost; depth--) {
        uint32_t site = site_at(sample, depth - 1);
        if (site != 0 && (cell->subject = code_add_stack(site, (uint32_t)cell->subject)) == 0)
            return false;
    }
    return definitions_count_cells(TRACE_CELL_TIME) < MOST_COMBINATIONS ||
           definitions_find_cell(*cell) != 0;
}

static void lose(const struct sample *sample) {
    samples_lose(sample->count, sample->nanoseconds);
}

static void count(const struct sample *sample) {
    if (sample->count == 0 && sample->nanoseconds == 0)
        return;
    struct trace_cell cell = {.kind = TRACE_CELL_TIME,
                              .unit = TRACE_UNIT_NANOSECONDS,
                              .flags = TRACE_SAMPLED | (sample->is_cut ? TRACE_OTHER : 0),
                              .context = id_of(definitions_get(TRACE_TIER, sample->tier))};
    if (!place_sample(sample, &cell)) {
        cell.subject = 0;
        cell.flags |= TRACE_OTHER;
    }
    cells_add(definitions_add_cell(cell), sample->nanoseconds);
    cell.kind = TRACE_CELL_SAMPLES;
    cell.unit = TRACE_UNIT_COUNT;
    cells_add(definitions_add_cell(cell), sample->count);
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
    if (sample_buffer_is_empty() && lost_time.amount == 0 && lost_samples.amount == 0)
        return;
    define_loss(&lost_time, TRACE_UNIT_NANOSECONDS);
    define_loss(&lost_samples, TRACE_UNIT_COUNT);
    sample_buffer_take(count, is_patient);
    count_losses();
}

void samples_abandon(void) {
    sample_buffer_take(lose, false);
    count_losses();
}

void samples_restart(void) {
    sample_buffer_take(lose, false);
    lost_time.amount = lost_samples.amount = 0;
}
