/* The dashboard's tabs: which pages have one, and the two rows that show them by their groups. */
#ifndef VIEWER_TUI_TABS_H
#define VIEWER_TUI_TABS_H

#include "viewer/tui/page.h"

struct tabs {
    GPtrArray *pages; /* all that may have a tab, by group; the overview is first */
    GPtrArray *shown; /* those that have data */
    GArray *buttons;  /* as last drawn */
    struct page *timeline;
};

void tabs_init(struct tabs *tabs, struct desk *desk);
void tabs_clear(struct tabs *tabs);

/* Finds the pages that have data. `current` keeps its tab in any case. */
void tabs_update(struct tabs *tabs, const struct loader *loader, const struct page *current);

/* Each gives NULL if there is no such tab. A name may be a group's, or only the start of one. */
struct page *tab_named(const struct tabs *tabs, const char *name);
struct page *tab_of_group(const struct tabs *tabs, int number);
struct page *tab_beside(const struct tabs *tabs, const struct page *current, int step);
struct page *tab_at(const struct tabs *tabs, int x, int y);

/* Takes its rows off the area. A group of one tab needs no second row. */
void tabs_draw(struct tabs *tabs, struct area *area, const struct page *current);

#endif
