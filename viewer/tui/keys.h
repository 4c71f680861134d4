/* The one table of keys. Pages answer actions, and the status line and help are made from it. */
#ifndef VIEWER_TUI_KEYS_H
#define VIEWER_TUI_KEYS_H

#include <stdbool.h>

enum action {
    ACTION_NONE,
    ACTION_QUIT,
    ACTION_BACK,
    ACTION_HELP,
    ACTION_NEXT_TAB,
    ACTION_PREVIOUS_TAB,
    ACTION_NUMBERED_TAB,
    ACTION_NAMED_TAB,
    ACTION_FOLLOW,
    ACTION_TYPE_WINDOW,
    ACTION_CLEAR_WINDOW,
    ACTION_TYPE_PHASE,
    ACTION_TYPE_THREAD,
    ACTION_NEXT_MEASURE,
    ACTION_FOLD_LIBRARIES,
    ACTION_REPAINT,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_ENTER,
    ACTION_GO,
    ACTION_SEARCH,
    ACTION_NEXT,
    ACTION_PREVIOUS,
    ACTION_HOTTEST,
    ACTION_FILTER,
    ACTION_SORT_LEFT,
    ACTION_SORT_RIGHT,
    ACTION_SORT_INVERT,
    ACTION_FOLD,
    ACTION_UNFOLD,
    ACTION_FOLD_ALL,
    ACTION_COLD_SITES,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_ZOOM_ALL,
    ACTION_PAN_LEFT,
    ACTION_PAN_RIGHT,
    ACTION_NEXT_MARK,
    ACTION_PREVIOUS_MARK,
    ACTION_WINDOW_FROM,
    ACTION_WINDOW_TO,
    ACTION_WINDOW_VISIBLE,
    ACTION_WINDOW_MARKS,
    ACTION_PLOT,
    ACTION_INVERT_GRAPH,
    ACTION_COLOURING,
    ACTION_FOCUS,
    ACTION_NARROW,
};

enum context {
    CONTEXT_OVERVIEW = 1 << 0,
    CONTEXT_TABLE = 1 << 1,
    CONTEXT_METHOD = 1 << 2,
    CONTEXT_TIMELINE = 1 << 3,
    CONTEXT_HELP = 1 << 4,
    CONTEXT_FLAME = 1 << 5,
    CONTEXT_MEMORY = 1 << 6,
    CONTEXT_PLOT = 1 << 7,
    CONTEXT_TABLES = CONTEXT_TABLE | CONTEXT_METHOD,
    CONTEXT_SAMPLES = CONTEXT_OVERVIEW | CONTEXT_TABLES | CONTEXT_FLAME,
    CONTEXT_ALL = 0xff,
};

enum { MOST_KEYS = 9 };

struct binding {
    unsigned contexts;
    enum action action;
    int keys[MOST_KEYS];
    const char *help;
    const char *hint;   /* for the status line, or NULL */
    const char *prompt; /* if the action asks for a line of text */
};

/* Ends with one that has no help. */
extern const struct binding bindings[];

const struct binding *binding_for(int key, enum context context);
const char *name_of_key(int key);

enum editing { EDIT_NOTHING, EDIT_INSERT, EDIT_ERASE, EDIT_CLEAR, EDIT_ACCEPT, EDIT_CANCEL };
enum editing editing_for(int key);

#endif
