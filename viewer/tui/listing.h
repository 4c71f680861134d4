/* A method's source file, with its counts by line. */
#ifndef VIEWER_TUI_LISTING_H
#define VIEWER_TUI_LISTING_H

#include "viewer/model/listing.h"
#include "viewer/tui/pen.h"

/* Centred on `line`, which is marked. */
void listing_draw(const struct listing *listing, struct area area, const struct model *model,
                  const struct method *method, uint32_t line);

#endif
