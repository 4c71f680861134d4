/* gauges: values that go up and down. */
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME},
    {"unit", COLUMN_NAME | COLUMN_DETAIL},
    {"last", COLUMN_WEIGHT},
    {"min", 0},
    {"max", 0},
};
enum { NAME, UNIT, LAST, LOWEST, HIGHEST };

struct table *view_gauges(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"name"}), 1);
    FOR_EACH_CELL (cell, model, TRACE_CELL_GAUGE) {
        struct row *row = table_add(table, table->root);
        enum value_type type = type_of_unit(cell->key.unit);
        int64_t last = (int64_t)cell->tally.value;
        row->values[NAME] = value_text(cell->key.name);
        row->values[UNIT] = value_text(unit_name(type));
        row_link(row, SUBJECT_CELL, cell);
        if (cell->has_value) {
            row->values[LAST] = value_signed(type, last);
            row->values[LOWEST] = value_signed(type, cell->has_range ? cell->lowest : last);
            row->values[HIGHEST] = value_signed(type, cell->has_range ? cell->highest : last);
        }
    }
    return table_finish(table);
}
