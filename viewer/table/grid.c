#include "viewer/table/grid.h"

static unsigned level_index(const struct table *table, const struct row *row) {
    return (unsigned)(table_level(table, row->depth) - table->levels);
}

static bool is_worth_showing(struct value value) {
    return value.type != VALUE_NULL && (value.type != VALUE_BOOLEAN || value.magnitude);
}

/* Sets a flag for each column of each level that has something to show. Returns the last level. */
static unsigned survey(const struct table *table, bool filled[][MOST_COLUMNS_IN_A_DIFF]) {
    unsigned last = 0;
    for (const struct row *row = table->root; row; row = row_next_shown(row, true)) {
        unsigned level = level_index(table, row);
        last = MAX(last, level);
        for (unsigned column = 0; column < table->levels[level].size; column++)
            filled[level][column] |= is_worth_showing(row->values[column]);
    }
    return last;
}

static int find(const struct grid *grid, const char *name) {
    for (guint i = 1; i < grid->columns->len; i++)
        if (strcmp(grid_column(grid, i)->name, name) == 0)
            return (int)i;
    return -1;
}

static struct grid_column *insert(struct grid *grid, guint position, struct column column) {
    struct grid_column added = {column.name, column.flags, {NO_COLUMN, NO_COLUMN, NO_COLUMN}};
    g_array_insert_val(grid->columns, position, added);
    return &g_array_index(grid->columns, struct grid_column, position);
}

/* A column that is new goes before the next one of its level that is already there. */
static guint position_for(const struct grid *grid, const struct level *level, unsigned column) {
    guint end = level->columns[column].flags & COLUMN_EARLY ? 1 : grid->columns->len;
    while (!(level->columns[column].flags & COLUMN_WIDE) && end > 1 &&
           grid_column(grid, end - 1)->flags & COLUMN_WIDE)
        end--;
    for (unsigned later = column + 1; later < level->size; later++)
        if (!(level->columns[later].flags & COLUMN_EARLY) &&
            find(grid, level->columns[later].name) >= 0)
            return MIN((guint)find(grid, level->columns[later].name), end);
    return end;
}

static void add_level(struct grid *grid, unsigned index, const bool *filled) {
    const struct level *level = &grid->table->levels[index];
    g_array_index(grid->columns, struct grid_column, 0).index[index] = 0;
    for (unsigned i = 1; i < level->size; i++) {
        struct column column = level->columns[i];
        if (grid->medium == MEDIUM_SCREEN && level->holds_sites && column.flags & COLUMN_PLACE)
            column.flags = COLUMN_PLACE | COLUMN_OPTIONAL | COLUMN_WIDE;
        bool is_attribute = column.flags & COLUMN_ATTRIBUTE;
        if (column.flags & (COLUMN_DETAIL | COLUMN_SUMMARY) ||
            ((is_attribute || column.flags & COLUMN_OPTIONAL) && !filled[i]))
            continue;
        if (is_attribute)
            column = (struct column){"details", COLUMN_TEXT | COLUMN_WIDE | COLUMN_ATTRIBUTE};
        int position = find(grid, column.name);
        struct grid_column *shared =
            position >= 0
                ? &g_array_index(grid->columns, struct grid_column, position)
                : insert(grid, is_attribute ? grid->columns->len : position_for(grid, level, i),
                         column);
        shared->index[index] = is_attribute ? ALL_ATTRIBUTES : (int)i;
    }
}

struct grid *grid_new(const struct table *table, uint32_t first_depth, enum medium medium) {
    struct grid *grid = g_new(struct grid, 1);
    *grid = (struct grid){.table = table,
                          .columns = g_array_new(FALSE, FALSE, sizeof(struct grid_column)),
                          .medium = medium,
                          .style = medium == MEDIUM_SCREEN ? STYLE_GROUPED : 0,
                          .scratch = g_string_new(NULL)};
    bool filled[MOST_LEVELS][MOST_COLUMNS_IN_A_DIFF] = {0};
    unsigned first = first_depth - 1;
    unsigned last = survey(table, filled);
    const struct column *key = &table->levels[first].columns[0];
    GString *tree_name = g_string_new(key->name);
    insert(grid, 0, *key);
    for (unsigned i = first; i <= MAX(first, last); i++) {
        add_level(grid, i, filled[i]);
        if (!g_str_has_suffix(tree_name->str, table->levels[i].columns[0].name))
            g_string_append_printf(tree_name, " > %s", table->levels[i].columns[0].name);
    }
    /* Where a VM counts no hits, the other figures of the rows above are all that it has. */
    for (unsigned i = 0; first > 0 && row_value(table, table->root, "count").type == VALUE_NULL &&
                         i < table->levels[0].size;
         i++)
        if (table->levels[0].columns[i].flags & COLUMN_WEIGHT && filled[0][i] &&
            find(grid, table->levels[0].columns[i].name) < 0)
            insert(grid, position_for(grid, &table->levels[0], i), table->levels[0].columns[i]);
    grid->tree_name = g_string_free(tree_name, FALSE);

    return grid;
}

void grid_free(struct grid *grid) {
    if (!grid)
        return;
    g_array_unref(grid->columns);
    g_string_free(grid->scratch, TRUE);
    g_free(grid->tree_name);
    g_free(grid);
}

static bool is_total(const struct grid *grid, const struct row *row) {
    return !row->parent || grid_column(grid, 0)->index[level_index(grid->table, row)] == NO_COLUMN;
}

struct value grid_value(const struct grid *grid, const struct row *row, guint column) {
    const struct grid_column *shown = grid_column(grid, column);
    if (is_total(grid, row))
        return shown->flags & COLUMN_NOT_MEASURED ? NO_VALUE
                                                  : row_value(grid->table, row, shown->name);
    int index = shown->index[level_index(grid->table, row)];
    return index >= 0 ? row->values[index] : NO_VALUE;
}

static unsigned style_for(unsigned flags, unsigned style) {
    if (flags & COLUMN_NOT_MEASURED)
        return 0;
    return style | (flags & COLUMN_CHANGE ? STYLE_SIGNED : 0);
}

void row_describe(GString *out, const struct table *table, const struct row *row, unsigned flags,
                  unsigned style) {
    const struct level *level = table_level(table, row->depth);
    size_t start = out->len;
    for (unsigned i = 0; i < level->size; i++) {
        const struct column *column = &level->columns[i];
        struct words buffer;
        if (column->flags & flags && !(column->flags & COLUMN_DETAIL) &&
            row->values[i].type != VALUE_NULL)
            g_string_append_printf(
                out, "%s%s %s", out->len > start ? ", " : "", column->name,
                value_words(row->values[i], style_for(column->flags, style), &buffer));
    }
}

const char *grid_words(struct grid *grid, const struct row *row, guint column) {
    const struct grid_column *shown = grid_column(grid, column);
    struct value value = grid_value(grid, row, column);
    int index = shown->index[level_index(grid->table, row)];
    if (is_total(grid, row) && value.type == VALUE_NULL)
        return column == 0 ? "total" : shown->flags & (COLUMN_SUM | COLUMN_RATE) ? "-" : "";
    if (index == ALL_ATTRIBUTES) {
        row_describe(g_string_truncate(grid->scratch, 0), grid->table, row, COLUMN_ATTRIBUTE,
                     grid->style);
        return grid->scratch->str;
    }
    bool may_be_blank = index == NO_COLUMN || shown->flags & COLUMN_OPTIONAL;
    if (may_be_blank && !is_worth_showing(value))
        return "";
    if (shown->flags & COLUMN_OPTIONAL && value.type == VALUE_BOOLEAN)
        return shown->name;
    return value_words(value, style_for(shown->flags, grid->style), &grid->buffer);
}

bool grid_aligns_left(const struct grid *grid, guint column) {
    return column == 0 || grid_column(grid, column)->flags & COLUMN_TEXT;
}

bool grid_has_total(const struct grid *grid) {
    for (guint column = 1; column < grid->columns->len; column++)
        if (grid_value(grid, grid->table->root, column).type != VALUE_NULL)
            return true;
    return false;
}
