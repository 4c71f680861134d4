#include "viewer/views/attribute_columns.h"

#include "viewer/model/attributes.h"
#include "viewer/views/rows.h"

void attribute_columns_init(struct attribute_columns *plan, struct level fixed,
                            const char *const *own_keys) {
    *plan = (struct attribute_columns){g_array_new(FALSE, FALSE, sizeof(struct column)),
                                       g_hash_table_new(g_str_hash, g_str_equal),
                                       g_ptr_array_new_with_free_func(g_free)};
    g_array_append_vals(plan->columns, fixed.columns, fixed.size);
    for (; *own_keys; own_keys++)
        g_hash_table_insert(plan->by_key, (gpointer)*own_keys, NULL);
}

struct level attribute_columns_level(const struct attribute_columns *plan) {
    return (struct level){.columns = &g_array_index(plan->columns, struct column, 0),
                          .size = plan->columns->len};
}

/* A key gets the prefix "vm_" if its name is taken, by a column or by an output format. */
static char *name_for(const struct attribute_columns *plan, const char *key) {
    struct level level = attribute_columns_level(plan);
    GString *name = g_string_new(key);
    if (g_regex_match_simple("^(rows|status|level|parent\\d+|details|)$|_(old|change|ratio)$", key,
                             0, 0))
        g_string_append(g_string_prepend(name, "vm_"), strchr(key, '_') ? "_" : "");
    while (level_find(&level, name->str) >= 0)
        g_string_prepend(name, "vm_");
    return g_string_free(name, FALSE);
}

void attribute_columns_note(struct attribute_columns *plan, const struct span *span) {
    for (guint i = 0; span->attributes && i < span->attributes->len; i++) {
        const struct attribute *attribute = &g_array_index(span->attributes, struct attribute, i);
        if (plan->columns->len == MOST_COLUMNS ||
            g_hash_table_contains(plan->by_key, attribute->key))
            continue;
        char *name = name_for(plan, attribute->key);
        struct column column = {name, COLUMN_ATTRIBUTE | (attribute->text ? COLUMN_TEXT : 0)};
        g_ptr_array_add(plan->names, name);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        g_hash_table_insert(plan->by_key, attribute->key, GUINT_TO_POINTER(plan->columns->len));
        g_array_append_val(plan->columns, column);
    }
}

void attribute_columns_fill(const struct attribute_columns *plan, struct row *row,
                            const struct span *span) {
    for (guint i = 0; span->attributes && i < span->attributes->len; i++) {
        const struct attribute *attribute = &g_array_index(span->attributes, struct attribute, i);
        guint column = GPOINTER_TO_UINT(g_hash_table_lookup(plan->by_key, attribute->key));
        if (column != 0)
            row->values[column] =
                attribute->text
                    ? value_text(attribute->text)
                    : value_signed(type_of_unit(attribute_unit(attribute)), attribute->number);
    }
    row_link(row, SUBJECT_SPAN, span);
}

void attribute_columns_finish(struct attribute_columns *plan, struct table *table, unsigned level) {
    struct column *columns = arena_allocate(&table->arena, plan->columns->len * sizeof *columns);
    for (guint i = 0; i < plan->columns->len; i++) {
        columns[i] = g_array_index(plan->columns, struct column, i);
        columns[i].name = arena_copy(&table->arena, columns[i].name, strlen(columns[i].name));
    }
    table->levels[level].columns = columns;
    if (plan->columns->len == MOST_COLUMNS)
        table_note(table, "Attributes past the 256th column are left out.");
    g_array_unref(plan->columns);
    g_hash_table_unref(plan->by_key);
    g_ptr_array_unref(plan->names);
}
