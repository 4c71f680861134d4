/* Minimum mutator utilisation: the least share of any window of time that the program had. */
#ifndef VIEWER_MODEL_MMU_H
#define VIEWER_MODEL_MMU_H

#include "viewer/model/spans.h"

/* Adds a pause to an array of struct window. Pauses come in order of start, and those that overlap
 * become one. */
void mmu_add_pause(GArray *pauses, struct window pause);

/* A percentage, for windows of `width` nanoseconds, in time linear in the number of pauses. */
double mmu_of(const GArray *pauses, uint64_t width);

#endif
