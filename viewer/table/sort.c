#include "viewer/table/sort.h"

enum { MOST_CRITERIA = 8 };

struct criteria {
    unsigned size;
    struct {
        int column;
        bool falls;
    } items[MOST_CRITERIA];
};

bool column_falls(const struct column *column, enum direction direction) {
    return direction == DIRECTION_NATURAL ? !(column->flags & COLUMN_NOT_MEASURED)
                                          : direction == DIRECTION_FALLING;
}

static void add_criterion(struct criteria *criteria, const struct level *level, const char *name,
                          enum direction direction) {
    int column = level_find(level, name);
    if (column >= 0 && criteria->size < MOST_CRITERIA) {
        criteria->items[criteria->size].column = column;
        criteria->items[criteria->size++].falls = column_falls(&level->columns[column], direction);
    }
}

static int by_criteria(gconstpointer left, gconstpointer right, gpointer context) {
    const struct criteria *criteria = context;
    for (unsigned i = 0; i < criteria->size; i++) {
        struct value a = (*(struct row *const *)left)->values[criteria->items[i].column];
        struct value b = (*(struct row *const *)right)->values[criteria->items[i].column];
        int order = value_compare(a, b);
        bool flips = criteria->items[i].falls && a.type != VALUE_NULL && b.type != VALUE_NULL;
        if (order != 0)
            return flips ? -order : order;
    }
    return 0;
}

void row_sort_children(struct row *parent, GCompareDataFunc compare, const void *context) {
    if (!parent->first_child || !parent->first_child->next)
        return;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH_CHILD (row, parent)
        g_ptr_array_add(rows, row);
    g_ptr_array_sort_with_data(rows, compare, (gpointer)context);
    struct row **link = &parent->first_child;
    for (guint i = 0; i < rows->len; i++) {
        *link = rows->pdata[i];
        link = &(*link)->next;
    }
    *link = NULL;
}

static void sort_levels(struct table *table, const struct criteria *by_level) {
    for (struct row *row = table->root; row; row = row_next(row, true)) {
        const struct criteria *criteria =
            &by_level[table_level(table, row->depth + 1) - table->levels];
        if (criteria->size > 0)
            row_sort_children(row, by_criteria, criteria);
    }
}

void table_sort(struct table *table, const char *column, enum direction direction) {
    struct criteria criteria[MOST_LEVELS] = {0};
    for (unsigned i = 0; i < table->level_count; i++)
        add_criterion(&criteria[i], &table->levels[i], column, direction);
    sort_levels(table, criteria);
}

static void sort_by_default(struct table *table) {
    struct criteria criteria[MOST_LEVELS] = {0};
    for (unsigned i = 0; i < table->level_count; i++) {
        const struct level *level = &table->levels[i];
        for (size_t j = 0; j < G_N_ELEMENTS(level->order) && level->order[j]; j++)
            add_criterion(&criteria[i], level, level->order[j], DIRECTION_NATURAL);
        for (unsigned j = 0; level->order[0] && j < level->size; j++)
            if (level->columns[j].flags & (COLUMN_KEY | COLUMN_PLACE))
                add_criterion(&criteria[i], level, level->columns[j].name, DIRECTION_RISING);
    }
    sort_levels(table, criteria);
}

static void reverse_children(struct row *parent) {
    struct row *rest = g_steal_pointer(&parent->first_child);
    while (rest) {
        struct row *row = rest;
        rest = row->next;
        row->next = parent->first_child;
        parent->first_child = row;
    }
}

struct table *table_finish(struct table *table) {
    g_hash_table_remove_all(table->groups);
    for (struct row *row = table->root; row; row = row_next(row, true))
        reverse_children(row);
    table_add_up(table);
    sort_by_default(table);
    return table;
}
