#include "viewer/table/table.h"

#include "viewer/base/hash.h"

struct group {
    struct row *parent;
    const void *key;
    uint64_t subkey;
    struct row *row;
};

static guint hash_group(gconstpointer data) {
    const struct group *group = data;
    return hash_words((uintptr_t)group->parent, (uintptr_t)group->key, group->subkey);
}

static gboolean same_group(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, offsetof(struct group, row)) == 0;
}

static struct row *new_row(struct table *table, uint32_t depth) {
    struct row *row = arena_allocate(&table->arena, sizeof *row + table_level(table, depth)->size *
                                                                      sizeof(struct value));
    row->depth = depth;
    return row;
}

struct table *table_new(const struct level *levels, unsigned level_count) {
    struct table *table = g_new0(struct table, 1);
    memcpy(table->levels, levels, level_count * sizeof *levels);
    table->level_count = level_count;
    table->root = new_row(table, 0);
    table->notes = g_ptr_array_new();
    table->groups = g_hash_table_new(hash_group, same_group);
    table->sources = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    return table;
}

void table_free(struct table *table) {
    if (!table)
        return;
    g_ptr_array_unref(table->notes);
    g_hash_table_unref(table->groups);
    g_ptr_array_unref(table->sources);
    arena_clear(&table->arena);
    g_free(table);
}

/* Children are linked newest first until table_finish. */
struct row *table_add(struct table *table, struct row *parent) {
    struct row *row = new_row(table, parent->depth + 1);
    row->parent = parent;
    row->next = parent->first_child;
    return parent->first_child = row;
}

struct row *table_group(struct table *table, struct row *parent, const void *key, uint64_t subkey) {
    struct group wanted = {parent, key, subkey, NULL};
    struct group *group = g_hash_table_lookup(table->groups, &wanted);
    if (!group) {
        group = arena_allocate(&table->arena, sizeof *group);
        *group = wanted;
        group->row = table_add(table, parent);
        g_hash_table_add(table->groups, group);
    }
    return group->row;
}

void table_add_up(struct table *table) {
    const struct level *level = &table->levels[0];
    for (unsigned column = 0; column < level->size; column++)
        if (level->columns[column].flags & COLUMN_SUM &&
            table->root->values[column].type == VALUE_NULL)
            FOR_EACH_CHILD (row, table->root)
                row_add(table->root, column, row->values[column]);
}

void table_note(struct table *table, const char *note) {
    if (!g_ptr_array_find_with_equal_func(table->notes, note, g_str_equal, NULL))
        g_ptr_array_add(table->notes, (gpointer)note);
}

int level_find(const struct level *level, const char *name) {
    for (unsigned column = 0; column < level->size; column++)
        if (g_ascii_strcasecmp(level->columns[column].name, name) == 0)
            return (int)column;
    return -1;
}

bool table_has_column(const struct table *table, const char *name) {
    for (unsigned level = 0; level < table->level_count; level++)
        if (level_find(&table->levels[level], name) >= 0)
            return true;
    return false;
}

struct value row_value(const struct table *table, const struct row *row, const char *column) {
    int index = level_find(table_level(table, row->depth), column);
    return index >= 0 ? row->values[index] : NO_VALUE;
}

bool row_has_column(const struct row *row, const struct column *column, struct value value) {
    if (column->flags & COLUMN_ATTRIBUTE)
        return value.type != VALUE_NULL;
    return !(column->flags & (row->parent ? COLUMN_SUMMARY : COLUMN_NOT_MEASURED));
}

void row_add(struct row *row, unsigned column, struct value amount) {
    if (amount.type == VALUE_NULL)
        return;
    uint64_t sum = row->values[column].magnitude + amount.magnitude;
    row->values[column] = value_of(amount.type, sum < amount.magnitude ? UINT64_MAX : sum);
}

void row_raise(struct row *row, unsigned column, struct value candidate) {
    if (candidate.type != VALUE_NULL && (row->values[column].type == VALUE_NULL ||
                                         value_compare(candidate, row->values[column]) > 0))
        row->values[column] = candidate;
}

void table_share_out(struct table *table) {
    table_add_up(table);
    FOR_EACH_ROW (row, table) {
        int share = level_find(table_level(table, row->depth), "share");
        if (share >= 0)
            row->values[share] = value_share(row_value(table, row, "count").magnitude,
                                             row_value(table, row->parent, "count").magnitude);
    }
}

struct row *row_next(const struct row *row, bool descend) {
    if (descend && row->first_child)
        return row->first_child;
    while (row && !row->next)
        row = row->parent;
    return row ? row->next : NULL;
}

struct row *row_next_shown(const struct row *row, bool descend) {
    struct row *next = row_next(row, descend);
    while (next && next->hidden)
        next = row_next(next, false);
    return next;
}
