/* Minimum mutator utilisation: the least share of any window of time that the program had. */
#ifndef VIEWER_MODEL_MMU_H
#define VIEWER_MODEL_MMU_H

#include "viewer/model/spans.h"

/* Measures it for several widths of window at once, given as an array of uint64_t that outlives the
 * meter. It remembers only the pauses within the widest. */
struct mmu_meter *mmu_meter_new(const GArray *widths);
void mmu_meter_free(gpointer data);

/* Pauses come in order of start, and those that overlap become one. */
void mmu_add_pause(struct mmu_meter *meter, struct window pause);

/* Returns the time in which any pause was under way. No pause may be added after it. */
uint64_t mmu_finish(struct mmu_meter *meter);

/* A percentage, for the width with this index. */
double mmu_of(const struct mmu_meter *meter, guint index);

#endif
