/* Parts of the overview: what ran, and how it went over time. Each takes its lines off the area.
 */
#ifndef VIEWER_TUI_OVERVIEW_HEAD_H
#define VIEWER_TUI_OVERVIEW_HEAD_H

#include "viewer/model/model.h"
#include "viewer/tui/pen.h"

/* The widths of a chart's label and figure, and the height above which a page has room to spare. */
enum { LABEL = 9, FIGURE = 12, TALL = 30 };

void overview_draw_introduction(struct area *area, const struct model *model);

/* `model` is of the window, and `whole` of the whole run. */
void overview_draw_charts(struct area *area, const struct model *model, const struct model *whole,
                          bool is_tall);

#endif
