/* typedops: specialised operations. */
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME}, {"count", COLUMN_COUNT}, {"share", COLUMN_DERIVED}};
enum { NAME, COUNT };

struct table *view_typedops(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"count"}), 1);
    FOR_EACH_CELL (cell, model, TRACE_CELL_TYPED_OP) {
        struct row *row = table_group(table, table->root, cell->key.name, 0);
        row->values[NAME] = value_text(cell->key.name);
        row_add(row, COUNT, value_count(cell->tally.value));
        row_link(row, SUBJECT_CELL, cell);
    }
    table_share_out(table);
    table_note_sampled_hits(table, model);
    return table_finish(table);
}
