/* ratios: one counter or group over the sum of others, as the VM declared. */
#include "viewer/views/paths.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME}, {"value", COLUMN_WEIGHT}, {"part", 0}, {"whole", 0}};
enum { NAME, RATIO, PART, WHOLE };

static void want(GHashTable *sums, const char *path) {
    g_hash_table_insert(sums, (gpointer)path, g_new0(struct value, 1));
}

/* Adds a counter to each of the wanted paths that is its own path or a parent of it. */
static void add_counter(GHashTable *sums, const struct cell *cell) {
    g_autofree char *path = g_strdup(cell->key.name);
    char *end = path;
    for (int index = 0; end; index++) {
        end = (char *)path_take_part(end, index, NULL);
        char slash = *end;
        *end = '\0';
        struct value *sum = g_hash_table_lookup(sums, path);
        enum value_type type = type_of_unit(cell->key.unit);
        if (sum && (sum->type == VALUE_NULL || sum->type == type))
            *sum = value_of(type, saturating_add(sum->magnitude, cell->tally.value));
        *end = slash;
        end = slash ? end + 1 : NULL;
    }
}

static struct value sum_at(GHashTable *sums, const char *path) {
    return *(const struct value *)g_hash_table_lookup(sums, path);
}

struct table *view_ratios(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"name"}), 1);
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < model->ratios->len; i++) {
        const struct ratio *ratio = model->ratios->pdata[i];
        want(sums, ratio->part);
        for (const char **path = ratio->whole; *path; path++)
            want(sums, *path);
    }
    FOR_EACH_CELL (cell, model, TRACE_CELL_COUNTER)
        add_counter(sums, cell);
    for (guint i = 0; i < model->ratios->len; i++) {
        const struct ratio *ratio = model->ratios->pdata[i];
        struct row *row = table_add(table, table->root);
        row->values[NAME] = value_text(ratio->name);
        row->values[PART] = sum_at(sums, ratio->part);
        bool has_one_unit = row->values[PART].type != VALUE_NULL;
        for (const char **path = ratio->whole; *path; path++) {
            struct value sum = sum_at(sums, *path);
            has_one_unit &= sum.type == VALUE_NULL || sum.type == row->values[PART].type;
            row_add(row, WHOLE, sum);
        }
        if (!has_one_unit)
            row->values[WHOLE] = NO_VALUE;
        row->values[RATIO] = value_share(row->values[PART].magnitude, row->values[WHOLE].magnitude);
    }
    return table_finish(table);
}
