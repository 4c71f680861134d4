/* The parts of the method page that only some traces have. Each takes its lines off the area. */
#ifndef VIEWER_TUI_METHOD_PANELS_H
#define VIEWER_TUI_METHOD_PANELS_H

#include "viewer/model/code.h"
#include "viewer/tui/page.h"

/* A label, and beside it the text, wrapped. Nothing for an empty text. */
void draw_labelled(struct area *area, const char *label, const GString *text, int most_lines);

/* Arrays of struct method_weight. */
struct neighbours {
    GArray *itself; /* empty if it was never sampled */
    GArray *callers;
    GArray *callees;
    uint64_t whole;
};

struct neighbours neighbours_of(const struct call_tree *tree, const struct method *method);
void neighbours_clear(struct neighbours *neighbours);
void draw_neighbours(struct area *area, const struct desk *desk,
                     const struct neighbours *neighbours);

struct event_list {
    int selected;
    int top;
    bool has_focus;
    struct area lines; /* as last drawn */
};

/* The tier that the method was in over time, and its events. */
void draw_history(struct area *area, const struct model *model, const struct method *method,
                  struct event_list *list);

#endif
