/* What surrounds a page: the title, the status line, and progress while loading. */
#ifndef VIEWER_TUI_BARS_H
#define VIEWER_TUI_BARS_H

#include "viewer/tui/page.h"

void draw_title(struct area area, const struct desk *desk);

/* The message if there is one, and else the keys that apply. */
void draw_status(struct area area, const struct desk *desk, enum context context);
void draw_prompt(struct area area, const char *prompt, const char *typed);

/* In place of a page that cannot be shown yet. */
void draw_progress(struct area area, const struct desk *desk);

#endif
