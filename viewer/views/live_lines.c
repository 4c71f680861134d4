#include "viewer/views/live_lines.h"

#include "viewer/model/live.h"
#include "viewer/model/sample_groups.h"
#include "viewer/views/quotes.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {{"where", COLUMN_NAME},
                                        {"live", COLUMN_COUNT},
                                        {"share", COLUMN_DERIVED},
                                        {"type", COLUMN_TEXT | COLUMN_OPTIONAL},
                                        {"text", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE}};
enum { WHERE, LIVE, SHARE, TYPE, TEXT };

struct table *live_lines_at(const struct model *model, uint64_t time, size_t most,
                            const struct view_options *options) {
    struct table *table = table_new(&LEVEL(columns), 1);
    g_auto(sample_groups) groups = groups_new();
    FOR_EACH_CELL (cell, model, TRACE_CELL_LIVE) {
        g_autoptr(GArray) levels = live_levels(model, cell->balance);
        if (live_level_at(levels, time) > 0)
            groups_add_weighed(&groups, line_to_blame(cell), NULL, cell,
                               (double)live_level_at(levels, time));
    }
    struct quoter quoter = quoter_for(table, options);
    FOR_EACH_GROUP (group, &groups) {
        if (most-- == 0)
            break;
        struct row *row = table_add(table, table->root);
        GString *where = g_string_new(group->site ? NULL : stand_in(STAND_IN_NONE)->name);
        if (group->site)
            line_describe(where, model, group->site);
        row->values[WHERE] = value_text(arena_take(&table->arena, where));
        row->values[LIVE] = value_of(VALUE_BYTES, count_of_real(group->weight));
        row->values[SHARE] = value_percent(100 * group->weight / groups.weight);
        row->values[TYPE] = value_unless_empty(group->heaviest->key.name);
        row->values[TEXT] = quote_site(&quoter, group->site);
        row_link(row, SUBJECT_SITE, group->site);
    }
    quoter_clear(&quoter);
    table->root->values[LIVE] = value_of(VALUE_BYTES, count_of_real(groups.weight));
    return table_finish(table);
}
