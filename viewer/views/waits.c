/* waits: kind of wait > the user's line that waits. */
#include "viewer/model/sample_groups.h"
#include "viewer/views/quotes.h"
#include "viewer/views/rows.h"

static const struct column kind_columns[] = {{"kind", COLUMN_NAME},
                                             {"time", COLUMN_COUNT},
                                             {"share", COLUMN_DERIVED},
                                             {"idle", COLUMN_SUM | COLUMN_OPTIONAL}};
enum { NAME, TIME, SHARE, IDLE };

static const struct column line_columns[] = {
    {"method", COLUMN_NAME},
    {"time", COLUMN_COUNT},
    {"share", COLUMN_DERIVED},
    {"idle", COLUMN_SUM | COLUMN_OPTIONAL},
    {"unit", COLUMN_NAME},
    LINE_KEY_COLUMN,
    {"detail", COLUMN_TEXT | COLUMN_OPTIONAL},
    {"text", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
};
enum { UNIT = IDLE + 1, LINE, DETAIL, TEXT };

/* A wait with none of the user's code on its stack is shown at a library's line. */
static struct row *line_row(struct table *table, const struct cell *wait, struct quoter *quoter,
                            const struct view_options *options) {
    struct row *kind = table_group(table, table->root, NULL, sample_tier_kind(wait));
    const struct site *site = line_to_blame(wait);
    const struct method *method = frame_method(site);
    struct row *row = table_group(table, kind, method, site ? site->line : 0);
    if (row->values[NAME].type == VALUE_NULL) {
        kind->values[NAME] = value_text(trace_wait_name(sample_tier_kind(wait)));
        row->values[NAME] = value_text(method->name);
        row->values[UNIT] = value_of_unit(method, options);
        row->values[LINE] = value_line(site ? site->line : 0);
        row->values[TEXT] = quote_site(quoter, site);
        row_link(row, SUBJECT_SITE, site);
    }
    return row;
}

struct table *view_waits(const struct model *model, const struct view_options *options) {
    struct table *table = table_new((struct level[]){LEVEL(kind_columns, .order = {"time"}),
                                                     LEVEL(line_columns, .order = {"time"})},
                                    2);
    struct quoter quoter = quoter_for(table, options);
    g_auto(sample_groups) lines = groups_new();
    FOR_EACH_CELL (wait, model, TRACE_CELL_WAITING) {
        if (wait->tally.value == 0)
            continue;
        struct row *line = line_row(table, wait, &quoter, options);
        groups_add(&lines, NULL, line, wait);
        for (struct row *row = line; row; row = row->parent) {
            row_add(row, TIME, value_time(wait->tally.value));
            row_add(row, IDLE, wait->is_idle ? value_time(wait->tally.value) : NO_VALUE);
        }
    }
    quoter_clear(&quoter);
    FOR_EACH_GROUP (line, &lines)
        ((struct row *)line->tag)->values[DETAIL] = value_text(group_detail(line));
    FOR_EACH_ROW (row, table)
        row->values[SHARE] =
            value_share(row->values[TIME].magnitude, table->root->values[TIME].magnitude);
    if (table->root->first_child)
        table_note(table, "Times are from samples, summed over threads and tasks.");
    if (table->root->values[IDLE].magnitude > 0)
        table_note(table, "idle is the part that was for want of work. Findings and the first "
                          "screen leave it out.");
    return table_finish(table);
}
