/* tiers: sampled time by the kind of code that ran. */
#include "viewer/views/rows.h"

static const struct column columns[] = {{"tier", COLUMN_NAME},
                                        {"kind", COLUMN_NAME},
                                        {"time", COLUMN_COUNT | COLUMN_OPTIONAL},
                                        {"share", COLUMN_DERIVED},
                                        {"samples", COLUMN_COUNT}};
enum { TIER, KIND, TIME, SHARE, SAMPLES };

static void add_cells(struct table *table, const struct model *model, enum trace_cell_kind kind,
                      const char *no_tier) {
    FOR_EACH_CELL (cell, model, kind) {
        const struct tier *tier = cell->key.tier;
        if (cell->tally.value == 0)
            continue;
        struct row *row = table_group(table, table->root, tier ? (const void *)tier : no_tier, 0);
        row->values[TIER] = value_text(tier ? tier->name : no_tier);
        row->values[KIND] = value_text(tier ? tier_kind_name(tier->kind) : NULL);
        if (kind == TRACE_CELL_SAMPLES || kind == TRACE_CELL_LOST_SAMPLES)
            row_add(row, SAMPLES, value_count(cell->tally.value));
        else
            row_add(row, TIME, value_of_weight(model, CPU_LENS, cell->tally.value));
    }
}

struct table *view_tiers(const struct model *model, const struct view_options *options) {
    (void)options;
    static const char unknown[] = "(unknown)";
    struct table *table = table_new(&LEVEL(columns, .order = {"share"}), 1);
    add_cells(table, model, TRACE_CELL_TIME, unknown);
    add_cells(table, model, TRACE_CELL_SAMPLES, unknown);
    add_cells(table, model, TRACE_CELL_LOST_TIME, stand_in(STAND_IN_LOST)->name);
    add_cells(table, model, TRACE_CELL_LOST_SAMPLES, stand_in(STAND_IN_LOST)->name);
    table_add_up(table);
    unsigned weight = model->contents & HAS_SAMPLED_TIME ? TIME : SAMPLES;
    FOR_EACH_CHILD (row, table->root)
        row->values[SHARE] =
            value_share(row->values[weight].magnitude, table->root->values[weight].magnitude);
    table_note_samples(table, model, CPU_LENS);
    return table_finish(table);
}
