/* A tree table on screen: its selection, folds, order and filter outlive the table itself. */
#ifndef VIEWER_TUI_PANE_H
#define VIEWER_TUI_PANE_H

#include "viewer/table/grid.h"
#include "viewer/tui/page.h"

/* A row that is not folded away. Its identity is a hash of its keys and those above it. */
struct line {
    struct row *row;
    uint64_t identity;
};

struct pane {
    struct desk *desk;
    struct request request;
    struct report_options options;
    uint32_t first_depth; /* 2 to show the children of the first row */
    bool has_history;

    char *filter;
    char *search;
    char *sort;
    uint32_t unfolded_depth; /* rows down to this depth start unfolded */
    GHashTable *toggled;     /* identities of the rows that are not as they started */
    uint64_t selected_identity;
    int selected;
    int top;
    int first_column; /* of those that scroll */

    /* These are NULL until pane_prepare, and after pane_forget. */
    struct table *table;
    struct grid *grid;
    GArray *lines;
    int *widths;
    long double heaviest;
    bool is_tree;

    /* As last drawn. */
    struct area header;
    struct area body;
    GArray *column_ends;
    bool has_more_columns;
};

void pane_init(struct pane *pane, struct desk *desk, const struct view *view);
void pane_clear(struct pane *pane);
void pane_forget(struct pane *pane);
void pane_prepare(struct pane *pane);

/* NULL if there are no rows. */
struct row *pane_selected(const struct pane *pane);
void pane_select(struct pane *pane, const struct row *row);
bool pane_is_unfolded(const struct pane *pane, const struct line *line);

/* What bars measure and ACTION_HOTTEST looks for. */
long double pane_weight(const struct pane *pane, const struct row *row);

/* The grid's column that the rows are sorted by, or -1. */
int pane_sort_column(const struct pane *pane);

/* ACTION_ENTER folds or unfolds, if the row has children. */
bool pane_act(struct pane *pane, enum action action, const char *text);

/* Returns whether it was a click on the row that was already selected. */
bool pane_click(struct pane *pane, struct input input);

/* In pane_draw.c. */
void pane_draw(struct pane *pane, struct area area);

#endif
