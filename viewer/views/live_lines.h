/* What was live at one moment, for the pages that plot memory. The model needs NEED_HISTORY. */
#ifndef VIEWER_VIEWS_LIVE_LINES_H
#define VIEWER_VIEWS_LIVE_LINES_H

#include "viewer/views/view.h"

/* The `most` lines that held the most: where, live, share, type, text. The total is of all. */
struct table *live_lines_at(const struct model *model, uint64_t time, size_t most,
                            const struct view_options *options);

#endif
