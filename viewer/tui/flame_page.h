/* The flame graph's state, shared by its keys in flame_page.c and its drawing in flame_draw.c. */
#ifndef VIEWER_TUI_FLAME_PAGE_H
#define VIEWER_TUI_FLAME_PAGE_H

#include "viewer/tui/page.h"
#include "viewer/views/flame.h"

enum colouring { COLOUR_BY_TIER, COLOUR_BY_SLOW_HITS, COLOUR_BY_CHANGE, COLOURINGS };

struct flame_page {
    struct page page;
    bool is_inverted;
    enum colouring colouring;
    char *search;
    int top; /* the first depth on screen */

    /* The names of the methods from the root to the selection, to find it again when the model is
     * replaced. */
    GPtrArray *path;
    uint32_t zoom_depth;

    /* These are NULL until the page is prepared, and once a model changes. */
    struct flame flames[2]; /* as it is, and inverted */
    struct call_node *selected;
    struct call_node *zoom;
    GPtrArray *matches;
    unsigned tier_kinds;     /* a bit for each that the samples have */
    GHashTable *slow_shares; /* a double for each method that has been drawn */

    struct area graph; /* as last drawn */
};

void flame_page_prepare(struct flame_page *self);

static inline const struct flame *flame_of(const struct flame_page *self) {
    return &self->flames[self->is_inverted];
}

/* The boxes down to one level below the screen or the selection. */
GArray *flame_page_boxes(const struct flame_page *self);

void flame_page_draw(struct page *page, struct area area);

#endif
