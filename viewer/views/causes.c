/* causes: cause > site. */
#include "viewer/model/cause_facts.h"
#include "viewer/views/rows.h"

static const struct column cause_columns[] = {
    {"cause", COLUMN_NAME},
    {"slow", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"events", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"share", COLUMN_DERIVED | COLUMN_OPTIONAL},
    {"fixable", COLUMN_TEXT},
    {"advice", COLUMN_TEXT | COLUMN_WIDE},
};
enum { NAME, SLOW, EVENTS, SHARE, FIXABLE, ADVICE };

static const struct column site_columns[] = {
    {"method", COLUMN_NAME},
    {"slow", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"events", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"line", COLUMN_PLACE},
    {"bcIndex", COLUMN_KEY | COLUMN_MOVES | COLUMN_DETAIL},
    {"bytecode", COLUMN_NAME | COLUMN_OPTIONAL},
    {"detail", COLUMN_NAME | COLUMN_OPTIONAL},
    {"operand", COLUMN_TEXT | COLUMN_DETAIL},
    {"unit", COLUMN_NAME | COLUMN_DETAIL},
};
enum { LINE = 3, INDEX, BYTECODE, DETAIL, OPERAND, UNIT };

static void add_cell(struct table *table, const struct cause *cause, const struct cell *cell,
                     const char *noun) {
    bool is_miss = cell->key.kind == TRACE_CELL_MISS;
    struct value count = value_count(cell->tally.value);
    struct row *top = table_group(table, table->root, cause, 0);
    top->values[NAME] = value_text(cause->name);
    top->values[FIXABLE] = value_boolean(cause_is_curable(cause));
    top->values[ADVICE] = value_unless_empty(cause->advice);
    const struct site *site = blamed_site(cell);
    bool is_counter = !site && !cell->key.method;
    /* A counter of the same name only repeats the total of the cells that have sites. */
    if (!is_counter || !top->first_child)
        row_add(top, is_miss ? SLOW : EVENTS, count);
    if (is_counter)
        return;
    const struct method *method = site ? site->method : cell->key.method;
    const char *detail = is_miss ? cell->key.name : noun;
    struct row *row =
        table_group(table, top, site ? (const void *)site : method, (uintptr_t)detail);
    row->values[NAME] = value_text(method_name(method));
    row->values[UNIT] = value_text(method ? method->unit : NULL);
    row->values[LINE] = value_line(site ? site->line : method->line);
    row->values[DETAIL] = value_unless_empty(detail);
    row_add(row, is_miss ? SLOW : EVENTS, count);
    row_link(row, SUBJECT_METHOD, method);
    if (site) {
        row->values[INDEX] = value_bc_index(site);
        row->values[BYTECODE] = value_unless_empty(site->bytecode);
        row->values[OPERAND] = value_text(site->operand);
        row_link(row, SUBJECT_SITE, site);
    }
}

struct table *view_causes(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(
        (struct level[]){LEVEL(cause_columns, .order = {"slow", "events"}),
                         LEVEL(site_columns, .order = {"slow", "events"}, .holds_sites = true)},
        2);
    for (const struct explained_kind *row = explained_kinds; row->noun; row++)
        FOR_EACH_CELL (cell, model, row->kind)
            if (cell->tally.value > 0 && cause_of(model, cell))
                add_cell(table, cause_of(model, cell), cell, row->noun);
    table_add_up(table);
    if (model->contents & HAS_CAUSES)
        row_add(table->root, SLOW, value_count(0));
    FOR_EACH_CHILD (row, table->root)
        if (row->values[SLOW].type != VALUE_NULL)
            row->values[SHARE] =
                value_share(row->values[SLOW].magnitude, table->root->values[SLOW].magnitude);
    table_note_sampled_hits(table, model);
    return table_finish(table);
}
