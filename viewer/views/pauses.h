/* What the three GC views share: figures over a set of pauses. */
#ifndef VIEWER_VIEWS_PAUSES_H
#define VIEWER_VIEWS_PAUSES_H

#include "viewer/views/view.h"

enum { MILLISECOND = 1000 * 1000 };

/* The part of a pause that is in its process's window. */
struct window pause_clipped(const struct pause *pause);
bool pause_is_in_window(const struct pause *pause);
bool pause_is_slice(const struct pause *pause);
uint64_t pause_length(const struct pause *pause);

/* 0 if it has none. */
uint64_t pause_budget(const struct pause *pause);
bool pause_is_over_budget(const struct pause *pause);

/* Adds a pause to three neighbouring columns: count, total and longest. */
void row_add_pause(struct row *row, unsigned first, const struct pause *pause);

/* The pauses that are in the window, less the nursery collections inside another pause. */
GPtrArray *outermost_pauses(const struct model *model);

/* 20 ms, 50 ms and those that were asked for, as uint64_t. */
GArray *mmu_widths(const struct view_options *options);

/* Adds a column for each width, named as mmu20 is. */
void mmu_add_columns(GArray *columns, const GArray *widths, unsigned flags, struct arena *names);

/* Fills in those columns, from pauses in order of start. Of several processes, the worst counts.
 * Returns the time in which any of a process's pauses was under way, summed. */
uint64_t row_set_mmu(struct row *row, unsigned first, const GArray *widths,
                     const GPtrArray *pauses);

#endif
