/* The first screen, as text: what --profile ends with. */
#ifndef VIEWER_PRINT_BRIEF_H
#define VIEWER_PRINT_BRIEF_H

#include <stdio.h>

#include "viewer/views/view.h"

/* What the model needs for it. */
unsigned brief_needs(void);

/* The run's clocks, the first findings, the user's lines, and then the other figures.
 */
void print_brief(FILE *out, const struct model *model, const struct view_options *options);

#endif
