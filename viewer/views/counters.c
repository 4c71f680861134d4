/* counters: a tree of path parts. A group that mixes units has a row for each. */
#include "viewer/views/paths.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME},      {"unit", COLUMN_NAME | COLUMN_DETAIL},
    {"count", COLUMN_COUNT},    {"share", COLUMN_DERIVED},
    {"sites", COLUMN_OPTIONAL}, {"static_share", COLUMN_OPTIONAL},
    {"bytes", COLUMN_SUMMARY},  {"time", COLUMN_SUMMARY},
};
enum { NAME, UNIT, COUNT, SHARE, SITES, STATIC_SHARE, BYTES, TIME };

static unsigned total_column(enum value_type type) {
    return type == VALUE_TIME ? TIME : type == VALUE_BYTES ? BYTES : COUNT;
}

static struct value code_sites_of(const struct model *model, const struct cell *counter) {
    const struct cell *cell = model_find_cell(
        model, &(struct cell_key){.kind = TRACE_CELL_COUNTER_SITES, .name = counter->key.name});
    return cell && cell->has_value ? value_count((uint64_t)MAX((int64_t)cell->tally.value, 0))
                                   : NO_VALUE;
}

static void add_counter(struct table *table, GHashTable *names, const struct cell *cell,
                        struct value sites) {
    struct value count = value_of(type_of_unit(cell->key.unit), cell->tally.value);
    struct row *row = table->root;
    row_add(row, total_column(count.type), count);
    row_add(row, SITES, sites);
    g_autoptr(GString) part = g_string_new(NULL);
    const char *path = cell->key.name;
    do {
        path = path_take_part(path, (int)row->depth, g_string_truncate(part, 0));
        char *name = g_hash_table_lookup(names, part->str);
        if (!name)
            g_hash_table_add(names, name = arena_copy(&table->arena, part->str, part->len));
        row = table_group(table, row, name, count.type);
        row->values[NAME] = value_text(name);
        row->values[UNIT] = value_text(unit_name(count.type));
        row_add(row, COUNT, count);
        row_add(row, SITES, sites);
    } while (*path++);
    row_link(row, SUBJECT_CELL, cell);
}

struct table *view_counters(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"unit", "count"}), 1);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    if (model->contents & HAS_COUNTERS)
        table->root->values[COUNT] = value_count(0);
    FOR_EACH_CELL (cell, model, TRACE_CELL_COUNTER) {
        add_counter(table, names, cell, code_sites_of(model, cell));
        if (cell->key.flags & TRACE_SAMPLED)
            table_note(table, "Some counters are the VM's samples, not executions.");
    }
    FOR_EACH_ROW (row, table) {
        const struct value *whole = row->parent->values;
        unsigned column = row->depth == 1 ? total_column(row->values[COUNT].type) : COUNT;
        row->values[SHARE] = value_share(row->values[COUNT].magnitude, whole[column].magnitude);
        if (row->values[SITES].type != VALUE_NULL)
            row->values[STATIC_SHARE] =
                value_share(row->values[SITES].magnitude, whole[SITES].magnitude);
    }
    return table_finish(table);
}
