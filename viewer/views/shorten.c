/* What text and Markdown leave out of a view, so that people can read it. */
#include "viewer/table/filter.h"
#include "viewer/views/view.h"

enum { MOST_FINDINGS = 20, LINES_OF_CONTEXT = 2 };
static const double least_share = 0.5;

static void say_how_many(struct table *table, size_t count, const char *which) {
    if (count > 0)
        table_note(table,
                   arena_printf(&table->arena, "%zu row%s %s hidden; --min-count 0 shows all.",
                                count, count == 1 ? "" : "s", which));
}

/* The greatest size, in either run, among the row's numbers of one type or, with none, of any. */
static long double largest(const struct table *table, const struct row *row, enum value_type type) {
    const struct level *level = table_level(table, row->depth);
    long double most = 0;
    for (unsigned i = 0; i < level->size; i++) {
        struct value value = row->values[i];
        bool is_figure =
            !(level->columns[i].flags & COLUMN_NOT_MEASURED) && value.type != VALUE_REAL;
        if (is_figure && (type == VALUE_NULL || value.type == type))
            most = MAX(most, value_number(value));
    }
    return most;
}

void shorten_findings(struct table *table) {
    size_t count = 0;
    table_hide_deeper_than(table, 1);
    FOR_EACH_SHOWN_ROW (row, table)
        count++;
    if (count <= MOST_FINDINGS)
        return;
    table_keep_first(table, MOST_FINDINGS);
    table_note(table, arena_printf(&table->arena, "%zu more are in JSON, CSV and the dashboard.",
                                   count - MOST_FINDINGS));
}

/* Hides the rows whose largest figure of that type is below `least`, and counts them. */
static size_t hide_small_rows(struct table *table, enum value_type type, double least) {
    size_t count = 0;
    for (struct row *row = row_next_shown(table->root, true); row;
         row = row_next_shown(row, !row->hidden)) {
        row->hidden = largest(table, row, type) < least;
        count += row->hidden;
    }
    return count;
}

void shorten_by_share(struct table *table) {
    if (!table->is_filtered)
        say_how_many(table, hide_small_rows(table, VALUE_PERCENT, least_share), "below 0.5%");
}

void shorten_counters(struct table *table) {
    say_how_many(table, hide_small_rows(table, VALUE_NULL, G_MINDOUBLE), "of zero");
}

/* Whether a line or a file has enough of any one figure of the whole. */
static bool is_hot(const struct table *table, const struct row *row) {
    const struct level *level = table_level(table, row->depth);
    for (unsigned i = 0; i < level->size; i++) {
        long double figure =
            level->columns[i].flags & COLUMN_SUM ? value_number(row->values[i]) : 0;
        if (figure > 0 &&
            100 * figure >=
                least_share * value_number(row_value(table, table->root, level->columns[i].name)))
            return true;
    }
    return row->is_never_cold;
}

static size_t keep_hot_lines(const struct table *table, const struct row *unit) {
    g_autoptr(GHashTable) near = g_hash_table_new(NULL, NULL);
    size_t count = 0;
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    FOR_EACH_CHILD (row, unit)
        for (int step = -LINES_OF_CONTEXT; step <= LINES_OF_CONTEXT && is_hot(table, row); step++)
            g_hash_table_add(near, GUINT_TO_POINTER(row->values[0].magnitude + step));
    FOR_EACH_CHILD (row, unit) {
        bool is_far = !row->hidden &&
                      !g_hash_table_contains(near, GUINT_TO_POINTER(row->values[0].magnitude));
        row->hidden |= is_far;
        count += is_far;
    }
    /* NOLINTEND(performance-no-int-to-ptr) */
    return count;
}

void shorten_source(struct table *table) {
    size_t count = 0;
    FOR_EACH_CHILD (unit, table->root) {
        if (table->is_filtered || unit->hidden)
            continue;
        count += keep_hot_lines(table, unit);
        unit->hidden = !is_hot(table, unit);
    }
    say_how_many(table, count, "far from any line with 0.5% of a figure");
}
