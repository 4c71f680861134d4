/* phases: the tree of phases. phases-flat: each phase over all its parents. */
#include "viewer/model/phases.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME},
    {"count", COLUMN_SUM},
    {"total", COLUMN_COUNT},
    {"self", 0},
    {"p50", 0},
    {"p99", 0},
    {"max", 0},
    {"parallel", COLUMN_SUM | COLUMN_OPTIONAL},
};
enum { NAME, COUNT, TOTAL, SELF, P50, P99, LONGEST, PARALLEL };

/* Call it before adding to the row's count. One unknown part makes the sum unknown. */
static void add_self(struct row *row, struct value self) {
    if (self.type == VALUE_NULL)
        row->values[SELF] = NO_VALUE;
    else if (row->values[COUNT].type == VALUE_NULL || row->values[SELF].type != VALUE_NULL)
        row_add(row, SELF, self);
}

static void add_node(struct row *row, const struct phase_node *node, bool adds_total) {
    row->values[NAME] = value_text(node->phase->name);
    row_add(row, TOTAL, value_time(adds_total ? node->total : 0));
    add_self(row, node->is_self_unknown ? NO_VALUE : value_time(phase_node_self(node)));
    row_add(row, COUNT, value_count(node->count));
    if (node->parallel > 0)
        row_add(row, PARALLEL, value_time(node->parallel));
    row_link(row, SUBJECT_PHASE, node->phase);
}

static void set_durations(struct row *row, const struct durations *durations) {
    if (durations->count > 0 && !durations->has_unmeasured) {
        row->values[P50] = value_time(durations_percentile(durations, 50));
        row->values[P99] = value_time(durations_percentile(durations, 99));
    }
    if (durations->count > 0 || durations->has_unmeasured)
        row->values[LONGEST] = value_time(MAX(durations->longest, durations->longest_unmeasured));
}

static bool is_idle(const struct phase_node *node) {
    return node->count == 0 && node->total == 0 && node->parallel == 0;
}

/* Returns whether it added a row. A phase that did not run in the window gets one only if a child
 * did. */
static bool add_children(struct table *table, struct row *parent, const struct phase_node *above) {
    for (const struct phase_node *node = above->first_child; node; node = node->next_sibling) {
        struct row *row = table_add(table, parent);
        add_node(row, node, true);
        set_durations(row, node->durations);
        if (!add_children(table, row, node) && is_idle(node))
            parent->first_child = row->next;
    }
    return parent->first_child;
}

/* The total is over every span, with no time counted twice. */
static struct table *finish(struct table *table) {
    struct row *total = table->root;
    FOR_EACH_ROW (row, table) {
        add_self(total, row->values[SELF]);
        row_add(total, COUNT, row->values[COUNT]);
        row_add(total, PARALLEL, row->values[PARALLEL]);
        row_raise(total, LONGEST, row->values[LONGEST]);
    }
    return table_finish(table);
}

struct table *view_phases(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"total"}), 1);
    add_children(table, table->root, &model->root);
    return finish(table);
}

struct flat {
    struct row *row;
    struct durations durations;
    uint32_t open; /* a phase inside itself adds no more to its total */
};

static void flatten(struct table *table, struct flat *flats, const struct phase_node *above) {
    for (const struct phase_node *node = above->first_child; node; node = node->next_sibling) {
        struct flat *flat = &flats[node->phase->index];
        if (!is_idle(node)) {
            flat->row = flat->row ? flat->row : table_add(table, table->root);
            add_node(flat->row, node, flat->open == 0);
            durations_merge(&flat->durations, node->durations);
        }
        flat->open++;
        flatten(table, flats, node);
        flat->open--;
    }
}

struct table *view_phases_flat(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"self"}), 1);
    struct flat *flats = g_new0(struct flat, model->phases->len + 1);
    flatten(table, flats, &model->root);
    for (guint i = 0; i < model->phases->len; i++) {
        if (flats[i].row)
            set_durations(flats[i].row, &flats[i].durations);
        durations_clear(&flats[i].durations);
    }
    g_free(flats);
    for (const struct phase_node *top = model->root.first_child; top; top = top->next_sibling)
        row_add(table->root, TOTAL, value_time(top->total));
    return finish(table);
}
