/* A method's source file, with its counts by line. */
#ifndef VIEWER_TUI_LISTING_H
#define VIEWER_TUI_LISTING_H

#include "viewer/model/model.h"
#include "viewer/tui/pen.h"

struct listing;

/* Looks for the unit under each root, by ever shorter endings of its path, and then as it is.
 * NULL if it is not found. */
struct listing *listing_open(const char *unit, char *const *roots);
void listing_free(struct listing *listing);

/* Centred on `line`, which is marked. */
void listing_draw(const struct listing *listing, struct area area, const struct model *model,
                  const struct method *method, uint32_t line);

#endif
