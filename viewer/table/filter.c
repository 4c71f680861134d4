#include "viewer/table/filter.h"

#include "viewer/base/text.h"

bool row_matches(const struct table *table, const struct row *row, const char *pattern) {
    for (unsigned column = 0; column < table_level(table, row->depth)->size; column++)
        if (row->values[column].type == VALUE_TEXT &&
            text_matches(pattern, row->values[column].text))
            return true;
    return false;
}

void table_filter(struct table *table, const char *pattern) {
    table->is_filtered = true;
    for (struct row *row = row_next_shown(table->root, true); row;) {
        bool matches = row_matches(table, row, pattern);
        row->hidden = !matches;
        for (struct row *above = row->parent; matches && above->parent; above = above->parent) {
            if (!above->hidden)
                break;
            above->hidden = false;
            above->unfolded = true;
        }
        row = row_next_shown(row, !matches);
    }
}

/* Null for a site that has nothing to weigh it by. */
static struct value weight_of(const struct table *table, const struct row *row) {
    const struct level *level = table_level(table, row->depth);
    struct value weight = NO_VALUE;
    for (unsigned column = 0; level->holds_sites && column < level->size; column++)
        if (level->columns[column].flags & COLUMN_WEIGHT && value_is_number(row->values[column]))
            weight = value_count(MAX(weight.magnitude, row->values[column].magnitude));
    return weight;
}

uint64_t table_default_min_count(const struct table *table) {
    uint64_t hottest = table->hottest_site;
    FOR_EACH_ROW (row, table)
        hottest = MAX(hottest, weight_of(table, row).magnitude);
    return MIN(10000, hottest / 100 + (hottest % 100 != 0));
}

static bool is_cold(const struct table *table, const struct row *row) {
    struct value weight = weight_of(table, row);
    return !row->is_never_cold && weight.type != VALUE_NULL && weight.magnitude < table->min_count;
}

void table_hide_cold_sites(struct table *table, uint64_t min_count) {
    table->min_count = min_count;
    FOR_EACH_ROW (row, table)
        row->hidden |= is_cold(table, row);
}

size_t row_cold_sites(const struct table *table, const struct row *parent) {
    size_t count = 0;
    FOR_EACH_CHILD (row, parent)
        count += is_cold(table, row);
    return count;
}

void table_hide_deeper_than(struct table *table, uint32_t depth) {
    FOR_EACH_ROW (row, table)
        row->hidden |= row->depth > depth;
}

void table_keep_first(struct table *table, size_t count) {
    struct row **link = &table->root->first_child;
    FOR_EACH_CHILD (row, table->root) {
        if (count > 0 && !row->hidden) {
            *link = row;
            link = &row->next;
            count--;
        }
    }
    *link = NULL;
}
