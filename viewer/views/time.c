/* time: method > line, by the time spent in it and not in what it calls. */
#include "viewer/model/call_tree.h"
#include "viewer/views/rows.h"

static const struct column method_columns[] = {
    FRAME_COLUMNS,
    {"self", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"self_share", COLUMN_DERIVED},
    {"total", COLUMN_SUM | COLUMN_OPTIONAL},
    {"total_share", COLUMN_DERIVED},
    {"samples", COLUMN_COUNT | COLUMN_OPTIONAL},
};
enum { SELF = FRAME_COLUMN_COUNT, SELF_SHARE, TOTAL, TOTAL_SHARE, SAMPLES };

static const struct column line_columns[] = {LINE_KEY_COLUMN,
                                             {"self", COLUMN_COUNT | COLUMN_OPTIONAL},
                                             {"self_share", COLUMN_DERIVED},
                                             {"samples", COLUMN_COUNT | COLUMN_OPTIONAL}};
enum { LINE, LINE_SELF, LINE_SHARE, LINE_SAMPLES };

static struct row *row_of(struct table *table, const struct method *method) {
    struct row *row = table_group(table, table->root, method, 0);
    if (row->values[SAMPLES].type == VALUE_NULL) {
        row_set_frame(row, method);
        row->values[SAMPLES] = value_count(0);
    }
    return row;
}

static const struct method *method_of(const struct call_node *node, const void *context) {
    (void)context;
    return node->method;
}

/* Returns the weight of all samples. */
static uint64_t add_methods(struct table *table, const struct model *model, struct lens lens) {
    struct call_tree *tree = call_tree_new(model, lens);
    g_autoptr(GArray) weights = call_tree_add_up(tree, method_of, NULL);
    uint64_t whole = tree->root.total;
    call_tree_free(tree);
    for (guint i = 0; i < weights->len; i++) {
        const struct method_weight *weight = &g_array_index(weights, struct method_weight, i);
        struct row *row = row_of(table, weight->method);
        row->values[SELF] = value_time(weight->self);
        row->values[TOTAL] = value_time(weight->total);
    }
    return whole;
}

/* Adds to the sample's line, if it has one. */
static void add_to_line(struct table *table, const struct cell *sample, struct lens lens,
                        unsigned column) {
    const struct site *site = sample_frame(sample, lens).site;
    if (!site || !site->method || (site->line == 0 && method_is_native(site->method)))
        return;
    struct row *row = table_group(table, row_of(table, site->method), NULL, site->line);
    row->values[LINE] = value_line(site->line);
    row_add(row, LINE_SAMPLES, value_count(0));
    row_add(row, column, value_count(sample->tally.value));
    if (!row->subject)
        row_link(row, SUBJECT_SITE, site);
}

/* Only samples of CPU time are counted as well as weighed. */
static void add_counts(struct table *table, const struct model *model, struct lens lens) {
    FOR_EACH_CELL (cell, model, TRACE_CELL_SAMPLES) {
        if (cell->tally.value > 0) {
            row_add(row_of(table, sample_method(cell, lens)), SAMPLES,
                    value_count(cell->tally.value));
            add_to_line(table, cell, lens, LINE_SAMPLES);
        }
    }
    if (lost_weight(model, lens) > 0)
        row_add(row_of(table, stand_in(STAND_IN_LOST)), SAMPLES,
                value_count(model_sum(model, TRACE_CELL_LOST_SAMPLES)));
}

/* Turns the bare weight in a column into a time or a size, and puts its share in the next
 * column. */
static void share_out(struct row *row, unsigned column, const struct model *model, struct lens lens,
                      uint64_t whole) {
    uint64_t weight = row->values[column].magnitude;
    row->values[column] = value_of_weight(model, lens, weight);
    row->values[column + 1] = value_share(weight, whole);
}

struct table *view_time(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new((struct level[]){LEVEL(method_columns, .order = {"self_share", "total_share"}),
                                   LEVEL(line_columns, .order = {"self_share"})},
                  2);
    struct lens lens = options->lens;
    if (!lens_has_data(model, lens))
        return table;
    uint64_t whole = add_methods(table, model, lens);
    FOR_EACH_SAMPLE (sample, model, lens)
        add_to_line(table, sample, lens, LINE_SELF);
    if (lens.measure == MEASURE_CPU)
        add_counts(table, model, lens);
    table->root->values[SELF] = table->root->values[TOTAL] = value_time(whole);
    for (struct row *row = table->root; row; row = row_next(row, true)) {
        share_out(row, row->depth > 1 ? LINE_SELF : SELF, model, lens, whole);
        if (row->depth <= 1)
            share_out(row, TOTAL, model, lens, whole);
        if (lens.measure != MEASURE_CPU)
            row->values[row->depth > 1 ? LINE_SAMPLES : SAMPLES] = NO_VALUE;
    }
    FOR_EACH_CHILD (row, table->root)
        if (options->is_first_screen && row->subject)
            row->values[METHOD_UNIT] = value_of_unit(row->subject, options);
    table_note_samples(table, model, lens);
    return table_finish(table);
}
