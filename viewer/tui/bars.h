/* What surrounds a page: the title, the tabs, the status line, and progress while loading. */
#ifndef VIEWER_TUI_BARS_H
#define VIEWER_TUI_BARS_H

#include "viewer/tui/page.h"

void draw_title(struct area area, const struct desk *desk);

/* `tabs` holds pages. Leaves in `ends` the column after each, or 0 for one that is not shown. */
void draw_tabs(struct area area, const GPtrArray *tabs, const struct page *current, GArray *ends);

/* The message if there is one, and else the keys that apply. */
void draw_status(struct area area, const struct desk *desk, enum context context);
void draw_prompt(struct area area, const char *prompt, const char *typed);

/* In place of a page that cannot be shown yet. */
void draw_progress(struct area area, const struct desk *desk);

#endif
