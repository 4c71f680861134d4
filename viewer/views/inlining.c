/* inlining: caller > decision. */
#include "viewer/views/rows.h"

static const struct column caller_columns[] = {
    METHOD_COLUMNS, {"decisions", COLUMN_COUNT}, {"refused", COLUMN_COUNT}};
enum { ALL_DECISIONS = METHOD_COLUMN_COUNT, REFUSED };

static const struct column decision_columns[] = {
    {"callee", COLUMN_NAME},
    BC_INDEX_COLUMN,
    {"inlined", COLUMN_NAME},
    {"decisions", COLUMN_COUNT},
    {"size", 0},
    {"frequency", 0},
    {"locals", COLUMN_OPTIONAL},
    {"runs", COLUMN_SUM | COLUMN_OPTIONAL},
    {"reason", COLUMN_NAME},
};
enum { CALLEE, INDEX, INLINED, DECISIONS, SIZE, FREQUENCY, LOCALS, RUNS, REASON };

static struct value figure(const struct model *model, const struct cell *decisions,
                           enum trace_cell_kind kind) {
    const struct cell *cell = inlining_figure(model, decisions, kind);
    if (cell && kind == TRACE_CELL_INLINE_RUNS)
        return value_count(cell->tally.value);
    return cell && cell->has_value ? value_signed(VALUE_COUNT, (int64_t)cell->tally.value)
                                   : NO_VALUE;
}

/* `cell` counts either the decisions or the runs. */
static void add_decision(struct table *table, const struct model *model, const struct cell *cell,
                         uint64_t decisions) {
    const struct cell_key *key = &cell->key;
    struct value runs = figure(model, cell, TRACE_CELL_INLINE_RUNS);
    if (decisions == 0 && runs.magnitude == 0)
        return;
    struct row *caller = method_row(table, model, key->site->method);
    row_add(caller, ALL_DECISIONS, value_count(decisions));
    row_add(caller, REFUSED, value_count(key->context ? 0 : decisions));
    struct row *row = table_add(table, caller);
    row->values[CALLEE] = value_text(key->subject.callee ? key->subject.callee->name : "(unknown)");
    row->values[INDEX] = value_bc_index(key->site);
    row->values[INLINED] = value_boolean(key->context);
    row->values[DECISIONS] = value_count(decisions);
    row->values[SIZE] = figure(model, cell, TRACE_CELL_INLINE_SIZE);
    row->values[FREQUENCY] = figure(model, cell, TRACE_CELL_INLINE_FREQUENCY);
    row->values[LOCALS] = figure(model, cell, TRACE_CELL_INLINE_LOCALS);
    row->values[RUNS] = runs;
    row->values[REASON] = value_unless_empty(key->name);
    row_link(row, SUBJECT_SITE, key->site);
}

struct table *view_inlining(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new((struct level[]){LEVEL(caller_columns, .order = {"decisions"}),
                                                     LEVEL(decision_columns, .order = {"bcIndex"})},
                                    2);
    FOR_EACH_CELL (cell, model, TRACE_CELL_INLINE_DECISIONS)
        add_decision(table, model, cell, cell->tally.value);
    FOR_EACH_CELL (cell, model, TRACE_CELL_INLINE_RUNS)
        if (!inlining_figure(model, cell, TRACE_CELL_INLINE_DECISIONS))
            add_decision(table, model, cell, 0);
    return table_finish(table);
}
