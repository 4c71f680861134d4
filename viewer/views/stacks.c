/* stacks and callers: the tree of calls from its roots, and from its leaves. */
#include "viewer/model/call_tree.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {FRAME_COLUMNS,
                                        {"total", COLUMN_COUNT | COLUMN_OPTIONAL},
                                        {"self", COLUMN_SUM | COLUMN_OPTIONAL},
                                        {"share", COLUMN_WEIGHT}};
enum { TOTAL = FRAME_COLUMN_COUNT, SELF, SHARE };

/* Past this many rows, callers are listed only of what holds one part in LEAST_PART of the time. */
enum { MANY_ROWS = 1000 * 1000, LEAST_PART = 10000 };

static void add_children(struct table *table, struct row *parent, const struct model *model,
                         struct lens lens, struct call_tree *tree, struct call_node *node) {
    if (node->walker_count > 0 && tree->size > MANY_ROWS &&
        node->total < tree->root.total / LEAST_PART)
        table_note(table,
                   "There are over a million rows, so some below 0.01% do not list their callers.");
    else
        call_node_expand(tree, node);
    for (uint32_t i = 0; i < node->child_count; i++) {
        struct call_node *child = node->children[i];
        struct row *row = table_add(table, parent);
        row_set_frame(row, child->method);
        row->values[TOTAL] = value_of_weight(model, lens, child->total);
        row->values[SELF] = value_of_weight(model, lens, child->self);
        row->values[SHARE] = value_share(child->total, tree->root.total);
        add_children(table, row, model, lens, tree, child);
    }
}

static struct table *table_of(const struct model *model, struct lens lens, struct call_tree *tree) {
    struct table *table = table_new(&LEVEL(columns, .order = {"share"}), 1);
    add_children(table, table->root, model, lens, tree, &tree->root);
    table->root->values[TOTAL] = table->root->values[SELF] =
        value_of_weight(model, lens, tree->root.total);
    table->root->values[SHARE] = value_share(tree->root.total, tree->root.total);
    table_note_samples(table, model, lens);
    call_tree_free(tree);
    return table_finish(table);
}

struct table *view_stacks(const struct model *model, const struct view_options *options) {
    return table_of(model, options->lens, call_tree_new(model, options->lens));
}

struct table *view_callers(const struct model *model, const struct view_options *options) {
    struct call_tree *tree = call_tree_new(model, options->lens);
    struct table *table = table_of(model, options->lens, call_tree_invert(tree));
    call_tree_free(tree);
    return table;
}
