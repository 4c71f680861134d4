/* Finds where the sites of an old run are in a new one, after the program was edited. */
#ifndef VIEWER_COMPARE_TWINS_H
#define VIEWER_COMPARE_TWINS_H

#include "viewer/model/model.h"

struct twins;
struct twins *twins_new(const struct model *old, const struct model *new);
void twins_free(struct twins *twins);

/* The same method in the new run, or NULL. */
const struct method *twins_method(struct twins *twins, const struct method *old);

/* The line and the bcIndex that a site of the old run has in the new one. A site that the edit
 * removed gets a bcIndex that no site has. */
uint32_t twins_line(struct twins *twins, const struct site *old);
uint64_t twins_bc_index(struct twins *twins, const struct site *old);

#endif
