/* Ways to hide rows. None changes a total. */
#ifndef VIEWER_TABLE_FILTER_H
#define VIEWER_TABLE_FILTER_H

#include "viewer/table/table.h"

/* Whether any text of the row matches, as text_matches has it. */
bool row_matches(const struct table *table, const struct row *row, const char *pattern);

/* Keeps the rows that match, with those above and below them. */
void table_filter(struct table *table, const char *pattern);

/* 10,000, or 1% of the hottest site where that is less. */
uint64_t table_default_min_count(const struct table *table);
void table_hide_cold_sites(struct table *table, uint64_t min_count);

/* How many children table_hide_cold_sites hid. */
size_t row_cold_sites(const struct table *table, const struct row *parent);

void table_hide_deeper_than(struct table *table, uint32_t depth);

/* Drops the hidden top rows, and all past the first `count` of the others. */
void table_keep_first(struct table *table, size_t count);

#endif
