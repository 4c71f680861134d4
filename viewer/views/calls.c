/* calls: method > signature > tuple of argument types. */
#include "viewer/views/rows.h"

#define CALL_COLUMNS                                                                               \
    {"hits", COLUMN_COUNT}, {"osr_hits", COLUMN_SUM}, {                                            \
        "max_depth", 0                                                                             \
    }
enum { HITS, OSR_HITS, MAX_DEPTH };

static const struct column method_columns[] = {METHOD_COLUMNS, CALL_COLUMNS};
static const struct column lower_columns[] = {{"name", COLUMN_NAME}, CALL_COLUMNS};

static void add_to(struct row *row, const struct cell *cell) {
    unsigned first = row->depth <= 1 ? METHOD_COLUMN_COUNT : 1;
    struct value amount = value_count(cell->tally.value);
    row_add(row, first + HITS, cell->key.kind == TRACE_CELL_CALLS ? amount : value_count(0));
    row_add(row, first + OSR_HITS,
            cell->key.kind == TRACE_CELL_OSR_ENTRIES ? amount : value_count(0));
    if (cell->key.kind == TRACE_CELL_CALL_DEPTH)
        row_raise(row, first + MAX_DEPTH, amount);
}

static struct row *row_named(struct table *table, struct row *parent, const char *name) {
    struct row *row = table_group(table, parent, name, 0);
    row->values[0] = value_text(name);
    row_link(row, SUBJECT_METHOD, parent->subject);
    return row;
}

static void add_cell(struct table *table, const struct model *model, const struct cell *cell) {
    static const char other[] = "(other)";
    const struct cell_key *key = &cell->key;
    bool is_other = key->flags & TRACE_OTHER;
    struct row *row = method_row(table, model, key->method);
    row_note_samples(table, row, cell);
    row = row_named(table, row, *key->name ? key->name : is_other ? other : "(no signature)");
    row = row_named(table, row, key->tuple ? key->tuple : is_other ? other : "(no tuple)");
    for (; row; row = row->parent)
        add_to(row, cell);
}

struct table *view_calls(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new((struct level[]){LEVEL(method_columns, .order = {"hits"}),
                                                     LEVEL(lower_columns, .order = {"hits"})},
                                    2);
    for (int kind = TRACE_CELL_CALLS; kind <= TRACE_CELL_CALL_DEPTH; kind++)
        FOR_EACH_CELL (cell, model, kind)
            if (cell->tally.value > 0)
                add_cell(table, model, cell);
    return table_finish(table);
}
