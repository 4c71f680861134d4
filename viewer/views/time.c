/* time: method > line, by the time spent in it and not in what it calls. */
#include "viewer/model/call_tree.h"
#include "viewer/views/rows.h"

static const struct column method_columns[] = {
    FRAME_COLUMNS,
    {"self", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"self_share", COLUMN_DERIVED},
    {"total", COLUMN_SUM | COLUMN_OPTIONAL},
    {"total_share", COLUMN_DERIVED},
    {"samples", COLUMN_COUNT},
};
enum { SELF = FRAME_COLUMN_COUNT, SELF_SHARE, TOTAL, TOTAL_SHARE, SAMPLES };

static const struct column line_columns[] = {LINE_KEY_COLUMN,
                                             {"self", COLUMN_COUNT | COLUMN_OPTIONAL},
                                             {"self_share", COLUMN_DERIVED},
                                             {"samples", COLUMN_COUNT}};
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
static uint64_t add_methods(struct table *table, const struct model *model) {
    struct call_tree *tree = call_tree_new(model);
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

static void add_sample(struct table *table, const struct model *model, const struct cell *cell) {
    struct row *method = row_of(table, sample_method(cell));
    const struct site *site = cell->key.site;
    bool is_count = cell->key.kind == TRACE_CELL_SAMPLES;
    if (is_count)
        row_add(method, SAMPLES, value_count(cell->tally.value));
    if (!site || !site->method || (site->line == 0 && method_is_native(site->method)))
        return;
    struct row *row = table_group(table, method, NULL, site->line);
    row->values[LINE] = value_line(site->line);
    row_add(row, LINE_SELF,
            value_time(cell->key.kind == weight_kind(model) ? cell->tally.value : 0));
    row_add(row, LINE_SAMPLES, value_count(is_count ? cell->tally.value : 0));
    if (!row->subject)
        row_link(row, SUBJECT_SITE, site);
}

/* Turns the weight in a column into a time, or null, and the next column into its share. */
static void share_out(struct row *row, unsigned column, const struct model *model, uint64_t whole) {
    uint64_t weight = row->values[column].magnitude;
    row->values[column] = value_of_weight(model, weight);
    row->values[column + 1] = value_share(weight, whole);
}

struct table *view_time(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new((struct level[]){LEVEL(method_columns, .order = {"self_share", "total_share"}),
                                   LEVEL(line_columns, .order = {"self_share"})},
                  2);
    (void)options;
    if (!(model->contents & HAS_SAMPLES))
        return table;
    uint64_t whole = add_methods(table, model);
    for (int kind = TRACE_CELL_TIME; kind <= TRACE_CELL_SAMPLES; kind++)
        FOR_EACH_CELL (cell, model, kind)
            if (cell->tally.value > 0)
                add_sample(table, model, cell);
    if (lost_weight(model) > 0)
        row_add(row_of(table, stand_in(STAND_IN_LOST)), SAMPLES,
                value_count(model_sum(model, TRACE_CELL_LOST_SAMPLES)));
    table->root->values[SELF] = table->root->values[TOTAL] = value_time(whole);
    for (struct row *row = table->root; row; row = row_next(row, true)) {
        share_out(row, row->depth > 1 ? LINE_SELF : SELF, model, whole);
        if (row->depth <= 1)
            share_out(row, TOTAL, model, whole);
    }
    table_note_samples(table, model);
    return table_finish(table);
}
