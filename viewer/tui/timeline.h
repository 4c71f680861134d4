/* The timeline's state, which timeline_page.c changes and timeline_draw.c shows. */
#ifndef VIEWER_TUI_TIMELINE_H
#define VIEWER_TUI_TIMELINE_H

#include "viewer/tui/page.h"

struct lane_ref {
    const struct track *track;
    uint32_t depth;
};

/* A counter or gauge by name, so that it outlives a model. */
struct plot {
    char *name;
    uint32_t kind;
    const struct cell *cell; /* NULL until it is looked up */
};

struct timeline {
    struct page page;
    uint64_t from;
    uint64_t length; /* 0 shows the whole run, however it grows */
    uint64_t cursor;
    int selected;
    int top;
    GArray *plots;
    char *phase_name; /* of the span that was last under the cursor */
    int pressed_x;

    GArray *lanes; /* of struct lane_ref; NULL after the model changed */

    /* As last drawn. */
    struct area chart;
    struct area lanes_area;
};

const struct model *timeline_model(const struct timeline *self);
void timeline_prepare(struct timeline *self);

/* The time that one column stands for. */
uint64_t timeline_step(const struct timeline *self);

/* The span under the cursor. Its phase is NULL if there is none. */
struct span timeline_span(const struct timeline *self);

/* The mark that the cursor is exactly on, or NULL. */
const struct mark *timeline_mark(const struct timeline *self);

void timeline_draw(struct page *page, struct area area);

#endif
