/* A method's source file, with its counts by line. */
#ifndef VIEWER_TUI_LISTING_H
#define VIEWER_TUI_LISTING_H

#include "viewer/model/listing.h"
#include "viewer/tui/page.h"

/* The weight in each of the method's lines, and that under it, through the desk's lens. */
GHashTable *line_weights_of(const struct desk *desk, const struct method *method);

/* Centred on the line of `marked`, which is a site of the method. */
void listing_draw(const struct listing *listing, struct area area, const struct desk *desk,
                  GHashTable *line_weights, const struct site *marked);

#endif
