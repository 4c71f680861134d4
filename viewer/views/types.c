/* types: method > site > what was seen there. */
#include "viewer/model/cause_facts.h"
#include "viewer/views/rows.h"

static const struct column method_columns[] = {METHOD_COLUMNS, {"count", COLUMN_COUNT}};
enum { METHOD_COUNT = METHOD_COLUMN_COUNT };

static const struct column site_columns[] = {SITE_COLUMNS(0),
                                             {"column", COLUMN_LABEL | COLUMN_OPTIONAL},
                                             {"operand", COLUMN_TEXT | COLUMN_OPTIONAL},
                                             {"shape", COLUMN_TEXT},
                                             {"count", COLUMN_COUNT}};
enum { COLUMN = SITE_COLUMN_COUNT, OPERAND, SHAPE, SITE_COUNT };

static const struct column seen_columns[] = {
    {"name", COLUMN_NAME},
    {"kind", COLUMN_NAME},
    {"count", COLUMN_COUNT},
    {"share", COLUMN_DERIVED},
    {"outer", COLUMN_SUM | COLUMN_OPTIONAL},
};
enum { NAME, KIND, COUNT, SHARE, OUTER };

static void add_seen(struct table *table, struct row *site, const struct seen *seen) {
    struct row *row = table_add(table, site);
    char buffer[24];
    const char *name = seen_name(seen, buffer);
    row->values[NAME] =
        value_text(name == buffer ? arena_copy(&table->arena, name, strlen(name)) : name);
    row->values[KIND] = value_text(seen_kind(seen));
    row->values[COUNT] = value_count(seen->count);
    row->values[SHARE] = value_share(seen->count, seen->kind_total);
    row_link(row, SUBJECT_SITE, site->subject);
    if (seen->kind == TRACE_CELL_SEEN_CALLEE)
        row->values[OUTER] = value_count(seen->outer);
}

struct table *view_types(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new((struct level[]){LEVEL(method_columns, .order = {"count"}),
                                   LEVEL(site_columns, .order = {"bcIndex"}, .holds_sites = true),
                                   LEVEL(seen_columns)},
                  3);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        g_autoptr(GArray) feedback = site->cells ? site_feedback(site, options->tuple) : NULL;
        if (!feedback || feedback->len == 0)
            continue;
        const struct seen *all = &g_array_index(feedback, struct seen, 0);
        struct row *method = method_row(table, model, site->method);
        struct row *row = table_add(table, method);
        row_set_site(row, site);
        row->values[COLUMN] = value_line(site->column);
        row->values[OPERAND] = value_text(site->operand);
        row->values[SHAPE] = value_text(feedback_shape(feedback));
        row->values[SITE_COUNT] = value_count(all->kind_total);
        /* A VM that logs a cache only when it changes has few counts at a site that never stops
         * missing. */
        row->is_never_cold = options->is_for_people && site_cause(model, site, NULL);
        row_add(method, METHOD_COUNT, row->values[SITE_COUNT]);
        row_note_samples(table, method, all->cell);
        for (guint j = 0; j < feedback->len; j++)
            add_seen(table, row, &all[j]);
    }
    return table_finish(table);
}
