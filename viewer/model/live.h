/* Live memory over time. The model needs NEED_HISTORY. */
#ifndef VIEWER_MODEL_LIVE_H
#define VIEWER_MODEL_LIVE_H

#include "viewer/model/history.h"
#include "viewer/model/model.h"

/* A new array of struct point, by time: the bytes that were live from each change on. The first is
 * at time 0, and gives those from before the window. */
GArray *live_levels(const struct model *model, const struct balance *balance);

/* The point of such an array that holds at a moment, and its bytes. */
guint live_index_at(const GArray *levels, uint64_t time);
uint64_t live_level_at(const GArray *levels, uint64_t time);

/* The first moment at which the most were live. */
struct point live_peak(const GArray *levels);

#endif
