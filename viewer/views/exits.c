/* exits: reason > site > stack of callers. */
#include "viewer/base/text.h"
#include "viewer/views/rows.h"

static const struct column reason_columns[] = {
    {"reason", COLUMN_NAME}, {"count", COLUMN_COUNT}, {"share", COLUMN_DERIVED}};
enum { NAME, COUNT };

static const struct column site_columns[] = {
    {"method", COLUMN_NAME},
    {"count", COLUMN_COUNT},
    {"share", COLUMN_DERIVED},
    BC_INDEX_COLUMN,
    {"bytecode", COLUMN_NAME},
    {"line", COLUMN_PLACE},
    {"unit", COLUMN_NAME | COLUMN_WIDE},
    {"column", COLUMN_LABEL | COLUMN_OPTIONAL},
};
enum { INDEX = 3, BYTECODE, LINE, UNIT, COLUMN };

static const struct column stack_columns[] = {
    {"stack", COLUMN_NAME},
    {"count", COLUMN_COUNT},
    {"share", COLUMN_DERIVED},
    {"sampled", COLUMN_NAME | COLUMN_OPTIONAL | COLUMN_WIDE}};
enum { SAMPLED = 3 };

enum { MOST_STACK_BYTES = 16 * 1024 };

/* `labels` is the model, to name methods as people read them, or NULL. */
static const char *describe_stack(struct arena *arena, const struct model *labels,
                                  const struct stack *stack) {
    GString *text = g_string_new(NULL);
    for (; stack && text->len < MOST_STACK_BYTES; stack = stack->caller) {
        g_string_append(text, text->len > 0 ? " < " : "");
        const char *name = method_name(stack->site->method);
        g_string_append(text, labels ? model_label(labels, name) : name);
        if (stack->site->line > 0)
            g_string_append_printf(text, ":%u", stack->site->line);
        else if (stack->site->bc_index != NO_BC_INDEX)
            g_string_append_printf(text, "@%" G_GUINT64_FORMAT, stack->site->bc_index);
    }
    return arena_take(arena, g_string_append(text, stack ? " < ..." : ""));
}

static void add_stack(struct table *table, struct row *site, const struct cell *cell,
                      const struct model *labels) {
    bool skipped = cell->key.kind == TRACE_CELL_EXIT_SKIPPED;
    if (!skipped && !cell->key.subject.stack)
        return;
    struct row *row = table_add(table, site);
    row->values[NAME] = value_text(
        skipped ? "(skipped)" : describe_stack(&table->arena, labels, cell->key.subject.stack));
    row->values[COUNT] = value_count(cell->tally.value);
    row->values[SAMPLED] = value_boolean(cell->key.flags & TRACE_SAMPLED);
    row_link(row, SUBJECT_SITE, skipped ? cell->key.site : cell->key.subject.stack->site);
    if (cell->key.flags & TRACE_SAMPLED)
        table_note(table, "Stacks are samples. The counts by reason and site are exact.");
}

static void add_exits(struct table *table, const struct cell *cell, const char *pattern,
                      const struct model *labels) {
    if (pattern && !text_matches(pattern, cell->key.name))
        return;
    struct value count = value_count(cell->tally.value);
    struct row *reason = table_group(table, table->root, cell->key.name, 0);
    reason->values[NAME] = value_text(cell->key.name);
    row_add(reason, COUNT, count);
    if (cell->tally.value == 0)
        return;
    const struct site *site = cell->key.site;
    struct row *row = table_group(table, reason, site, 0);
    row->values[NAME] = value_text(method_name(site->method));
    row->values[INDEX] = value_bc_index(site);
    row->values[BYTECODE] = value_unless_empty(site->bytecode);
    row->values[LINE] = value_line(site->line);
    row->values[COLUMN] = value_line(site->column);
    row->values[UNIT] = value_text(site->method ? site->method->unit : NULL);
    row->serial = site->method ? site->method->index : 0;
    row_add(row, COUNT, count);
    row_link(row, SUBJECT_SITE, site);
    add_stack(table, row, cell, labels);
}

static bool is_a_reason(const struct model *model, const char *name) {
    FOR_EACH_CELL (cell, model, TRACE_CELL_EXIT)
        if (strcmp(cell->key.name, name) == 0)
            return true;
    return false;
}

struct table *view_exits(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new((struct level[]){LEVEL(reason_columns, .order = {"count"}),
                                   LEVEL(site_columns, .order = {"count"}, .holds_sites = true),
                                   LEVEL(stack_columns, .order = {"count"})},
                  3);
    /* A pattern that is exactly some reason's name selects that reason alone, even if it is also
     * part of another's name. */
    bool exact = options->reason && is_a_reason(model, options->reason);
    for (int kind = TRACE_CELL_EXIT; kind <= TRACE_CELL_EXIT_SKIPPED; kind++)
        FOR_EACH_CELL (cell, model, kind)
            if (!exact || strcmp(cell->key.name, options->reason) == 0)
                add_exits(table, cell, options->reason, options->is_for_people ? model : NULL);
    table_share_out(table);
    return table_finish(table);
}
