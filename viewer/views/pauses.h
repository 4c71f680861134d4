/* What the three GC views share: figures over a set of pauses. */
#ifndef VIEWER_VIEWS_PAUSES_H
#define VIEWER_VIEWS_PAUSES_H

#include "viewer/model/pause_log.h"
#include "viewer/views/view.h"

enum { MILLISECOND = 1000 * 1000 };

/* Adds a pause to three neighbouring columns: count, total and longest. */
void row_add_pause(struct row *row, unsigned first, const struct pause_facts *pause);

/* Links the row to the pause, if the row's `longest` column is its length. */
void row_link_if_longest(struct table *table, struct row *row, unsigned longest,
                         const struct pause_facts *pause);

/* As pauses_visit, less the nursery collections inside another pause. */
void outermost_pauses_visit(const struct model *model, pause_visitor *visit, void *context);

/* 20 ms, 50 ms and those that were asked for, as uint64_t. */
GArray *mmu_widths(const struct view_options *options);

/* Adds a column for each width, named as mmu20 is. */
void mmu_add_columns(GArray *columns, const GArray *widths, unsigned flags, struct arena *names);

/* One MMU meter for each process. Pauses must be added in order of their start. */
GHashTable *mmu_meters_new(void);
void mmu_meters_add(GHashTable *meters, const GArray *widths, const struct pause_facts *pause);

/* Fills in those columns and empties the meters. Of several processes, the worst counts. Returns
 * the time in which any of a process's pauses was under way, summed. */
uint64_t row_set_mmu(struct row *row, unsigned first, const GArray *widths, GHashTable *meters);

#endif
