/* inlining-reasons: decisions by reason. */
#include "viewer/views/rows.h"

static const struct column columns[] = {{"reason", COLUMN_NAME},
                                        {"inlined", COLUMN_NAME},
                                        {"decisions", COLUMN_COUNT},
                                        {"share", COLUMN_DERIVED}};
enum { REASON, INLINED, DECISIONS, SHARE };

struct table *view_inlining_reasons(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"decisions"}), 1);
    FOR_EACH_CELL (cell, model, TRACE_CELL_INLINE_DECISIONS) {
        struct row *row = table_group(table, table->root, cell->key.name, cell->key.context != 0);
        row->values[REASON] = value_text(*cell->key.name ? cell->key.name : "(no reason)");
        row->values[INLINED] = value_boolean(cell->key.context);
        row_add(row, DECISIONS, value_count(cell->tally.value));
    }
    table_finish(table);
    FOR_EACH_ROW (row, table)
        row->values[SHARE] =
            value_share(row->values[DECISIONS].magnitude, table->root->values[DECISIONS].magnitude);
    return table;
}
