/* Draws the timeline's table in plain text: a letter for each phase, and a legend. */
#ifndef VIEWER_PRINT_TEXT_LANES_H
#define VIEWER_PRINT_TEXT_LANES_H

#include "viewer/print/print.h"

void print_text_lanes(FILE *out, const struct table *table);

#endif
