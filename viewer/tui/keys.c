#include "viewer/tui/keys.h"

#include <curses.h>
#include <glib.h>

enum { ESCAPE = 27, DELETE = 127 };

#define CONTROL(letter) ((letter)&0x1f)
#define ENTER_KEYS                                                                                 \
    { '\r', '\n', KEY_ENTER }

/* clang-format off */
const struct binding bindings[] = {
    {CONTEXT_ALL, ACTION_HELP, {'?', 'h', KEY_F(1)}, "show this help", "help", NULL},
    {CONTEXT_ALL, ACTION_QUIT, {'q', 'Q'}, "quit", "quit", NULL},
    {CONTEXT_ALL, ACTION_BACK, {ESCAPE, KEY_BACKSPACE, DELETE}, "clear the filter, or go back", NULL, NULL},
    {CONTEXT_ALL, ACTION_NEXT_TAB, {'\t'}, "next tab", "next tab", NULL},
    {CONTEXT_ALL, ACTION_PREVIOUS_TAB, {KEY_BTAB}, "previous tab", NULL, NULL},
    {CONTEXT_ALL, ACTION_NUMBERED_TAB, {'1', '2', '3', '4', '5', '6', '7', '8', '9'}, "group of tabs by number", NULL, NULL},
    {CONTEXT_ALL, ACTION_NAMED_TAB, {':'}, "tab by name", NULL, "Go to tab: "},
    {CONTEXT_ALL, ACTION_TYPE_WINDOW, {'w'}, "type a time window for every view", NULL, "Window (FROM..TO, times or marks): "},
    {CONTEXT_ALL, ACTION_CLEAR_WINDOW, {'x'}, "clear the window, phase and thread", NULL, NULL},
    {CONTEXT_ALL, ACTION_TYPE_PHASE, {'P'}, "keep the samples of one phase", NULL, "Keep the samples of phase: "},
    {CONTEXT_ALL, ACTION_TYPE_THREAD, {'T'}, "keep the samples of one thread", NULL, "Keep the samples of thread: "},
    {CONTEXT_ALL, ACTION_FOLLOW, {'F'}, "follow a growing trace, or stop", NULL, NULL},
    {CONTEXT_ALL, ACTION_REPAINT, {CONTROL('l')}, "repaint the screen", NULL, NULL},
    {CONTEXT_ALL, ACTION_UP, {KEY_UP, 'k'}, "up", NULL, NULL},
    {CONTEXT_ALL, ACTION_DOWN, {KEY_DOWN, 'j'}, "down", NULL, NULL},
    {CONTEXT_ALL, ACTION_PAGE_UP, {KEY_PPAGE, 'b'}, "a page up", NULL, NULL},
    {CONTEXT_ALL, ACTION_PAGE_DOWN, {KEY_NPAGE, ' '}, "a page down", NULL, NULL},
    {CONTEXT_ALL, ACTION_FIRST, {KEY_HOME, 'g'}, "to the start", NULL, NULL},
    {CONTEXT_ALL, ACTION_LAST, {KEY_END, 'G'}, "to the end", NULL, NULL},

    {CONTEXT_OVERVIEW, ACTION_ENTER, ENTER_KEYS, "go to the place", "go there", NULL},

    {CONTEXT_TABLE, ACTION_ENTER, ENTER_KEYS, "unfold or fold the row, or go to its place", "open", NULL},
    {CONTEXT_TABLE, ACTION_GO, {'o'}, "go to the row's method, span or plot", NULL, NULL},
    {CONTEXT_TABLE | CONTEXT_TIMELINE, ACTION_NARROW, {'s'}, "show the samples of this phase or thread", NULL, NULL},
    {CONTEXT_METHOD, ACTION_BACK, {ESCAPE}, "go back", "back", NULL},
    {CONTEXT_METHOD, ACTION_ENTER, ENTER_KEYS, "go to the marked event on the timeline", NULL, NULL},
    {CONTEXT_METHOD, ACTION_FOCUS, {'e'}, "move among events, or sites again", NULL, NULL},
    {CONTEXT_TABLES, ACTION_SEARCH, {'/'}, "search, in folded rows too", "search", "Search: "},
    {CONTEXT_TABLES, ACTION_NEXT, {'n'}, "next match", NULL, NULL},
    {CONTEXT_TABLES, ACTION_PREVIOUS, {'N'}, "previous match", NULL, NULL},
    {CONTEXT_TABLES, ACTION_FILTER, {'f', '\\', '&'}, "keep the rows that match", "filter", "Filter: "},
    {CONTEXT_TABLES, ACTION_SORT_RIGHT, {'>'}, "sort by the next column", "sort", NULL},
    {CONTEXT_TABLES, ACTION_SORT_LEFT, {'<'}, "sort by the previous column", NULL, NULL},
    {CONTEXT_TABLES, ACTION_SORT_INVERT, {'I'}, "invert the order", NULL, NULL},
    {CONTEXT_TABLES, ACTION_HOTTEST, {'H'}, "go to the hottest row", "hottest", NULL},
    {CONTEXT_TABLES, ACTION_COLD_SITES, {'c'}, "hide or show sites below --min-count", NULL, NULL},
    {CONTEXT_TABLES, ACTION_LEFT, {KEY_LEFT}, "scroll left", NULL, NULL},
    {CONTEXT_TABLES, ACTION_RIGHT, {KEY_RIGHT}, "scroll right", NULL, NULL},
    {CONTEXT_TABLE, ACTION_UNFOLD, {'+', '='}, "unfold", NULL, NULL},
    {CONTEXT_TABLE, ACTION_FOLD, {'-'}, "fold, or go to the parent", NULL, NULL},
    {CONTEXT_TABLE, ACTION_FOLD_ALL, {'*'}, "unfold or fold everything", "fold all", NULL},

    {CONTEXT_FLAME, ACTION_ENTER, ENTER_KEYS, "open the frame's method", "open", NULL},
    {CONTEXT_FLAME, ACTION_ZOOM_IN, {'+', '=', 'z'}, "zoom to the frame", "zoom", NULL},
    {CONTEXT_FLAME, ACTION_ZOOM_OUT, {'-', '_'}, "zoom out", NULL, NULL},
    {CONTEXT_FLAME, ACTION_ZOOM_ALL, {'0'}, "show all frames", NULL, NULL},
    {CONTEXT_FLAME, ACTION_SEARCH, {'/'}, "mark the frames that match", "search", "Search: "},
    {CONTEXT_SAMPLES, ACTION_NEXT_MEASURE, {'m'}, "next measure: CPU, wall, allocated, live", "measure", NULL},
    {CONTEXT_SAMPLES, ACTION_FOLD_LIBRARIES, {'l'}, "fold libraries into their callers", "libraries", NULL},
    {CONTEXT_FLAME, ACTION_NEXT, {'n'}, "next match", NULL, NULL},
    {CONTEXT_FLAME, ACTION_PREVIOUS, {'N'}, "previous match", NULL, NULL},
    {CONTEXT_FLAME, ACTION_INVERT_GRAPH, {'I', 'i'}, "invert: innermost frames first", "invert", NULL},
    {CONTEXT_FLAME, ACTION_COLOURING, {'c'}, "colour by tier, slow hits or change", "colour", NULL},
    {CONTEXT_FLAME, ACTION_HOTTEST, {'H'}, "follow the heaviest calls down", NULL, NULL},
    {CONTEXT_FLAME, ACTION_LEFT, {KEY_LEFT}, "the frame to the left", NULL, NULL},
    {CONTEXT_FLAME, ACTION_RIGHT, {KEY_RIGHT}, "the frame to the right", NULL, NULL},

    {CONTEXT_PLOT, ACTION_ENTER, ENTER_KEYS, "open the method", "open", NULL},

    {CONTEXT_MEMORY, ACTION_ENTER, ENTER_KEYS, "open the line's method", "open", NULL},
    {CONTEXT_MEMORY, ACTION_LEFT, {KEY_LEFT}, "an earlier moment", "earlier", NULL},
    {CONTEXT_MEMORY, ACTION_RIGHT, {KEY_RIGHT}, "a later moment", "later", NULL},
    {CONTEXT_MEMORY, ACTION_PAN_LEFT, {'<', KEY_SLEFT}, "ten columns earlier", NULL, NULL},
    {CONTEXT_MEMORY, ACTION_PAN_RIGHT, {'>', KEY_SRIGHT}, "ten columns later", NULL, NULL},
    {CONTEXT_MEMORY, ACTION_HOTTEST, {'H'}, "go to the peak", "peak", NULL},

    {CONTEXT_TIMELINE, ACTION_ZOOM_IN, {'+', '='}, "zoom in", "in", NULL},
    {CONTEXT_TIMELINE, ACTION_ZOOM_OUT, {'-', '_'}, "zoom out", "out", NULL},
    {CONTEXT_TIMELINE, ACTION_ENTER, ENTER_KEYS, "zoom to the span", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_ZOOM_ALL, {'0'}, "show the whole run", "all", NULL},
    {CONTEXT_TIMELINE, ACTION_LEFT, {KEY_LEFT}, "move the cursor left", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_RIGHT, {KEY_RIGHT}, "move the cursor right", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_PAN_LEFT, {'<', KEY_SLEFT}, "pan left", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_PAN_RIGHT, {'>', KEY_SRIGHT}, "pan right", "pan", NULL},
    {CONTEXT_TIMELINE, ACTION_NEXT, {'n'}, "next span of this phase", "next", NULL},
    {CONTEXT_TIMELINE, ACTION_PREVIOUS, {'N'}, "previous span of this phase", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_HOTTEST, {'H', 'L'}, "longest span of this phase", "longest", NULL},
    {CONTEXT_TIMELINE, ACTION_SEARCH, {'/'}, "find a phase by name", NULL, "Phase: "},
    {CONTEXT_TIMELINE, ACTION_NEXT_MARK, {'m'}, "next mark", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_PREVIOUS_MARK, {'M'}, "previous mark", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_WINDOW_FROM, {'['}, "start the window at the cursor", "from", NULL},
    {CONTEXT_TIMELINE, ACTION_WINDOW_TO, {']'}, "end the window at the cursor", "to", NULL},
    {CONTEXT_TIMELINE, ACTION_WINDOW_VISIBLE, {'v'}, "make what is visible the window", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_WINDOW_MARKS, {'W'}, "window between the marks round the cursor", NULL, NULL},
    {CONTEXT_TIMELINE, ACTION_PLOT, {'p'}, "plot a counter or gauge, or stop", "plot", "Plot counter or gauge: "},
    {0},
};
/* clang-format on */

const struct binding *binding_for(int key, enum context context) {
    for (const struct binding *binding = bindings; binding->help; binding++)
        for (int i = 0; binding->contexts & context && i < MOST_KEYS && binding->keys[i]; i++)
            if (binding->keys[i] == key)
                return binding;
    return NULL;
}

/* Terminals send some keys by either of two codes. The second has no name, so help lists one. */
const char *name_of_key(int key) {
    static const struct {
        int key;
        const char *name;
    } names[] = {{'\r', "Enter"},
                 {'\n', NULL},
                 {KEY_ENTER, NULL},
                 {ESCAPE, "Esc"},
                 {DELETE, NULL},
                 {KEY_BACKSPACE, "Backspace"},
                 {'\t', "Tab"},
                 {KEY_BTAB, "Shift-Tab"},
                 {' ', "Space"},
                 {KEY_UP, "Up"},
                 {KEY_DOWN, "Down"},
                 {KEY_LEFT, "Left"},
                 {KEY_RIGHT, "Right"},
                 {KEY_SLEFT, "Shift-Left"},
                 {KEY_SRIGHT, "Shift-Right"},
                 {KEY_PPAGE, "PgUp"},
                 {KEY_NPAGE, "PgDn"},
                 {KEY_HOME, "Home"},
                 {KEY_END, "End"},
                 {KEY_F(1), "F1"},
                 {CONTROL('l'), "Ctrl-L"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].key == key)
            return names[i].name;
    return keyname(key);
}

enum editing editing_for(int key) {
    if (key == '\r' || key == '\n' || key == KEY_ENTER)
        return EDIT_ACCEPT;
    if (key == KEY_BACKSPACE || key == DELETE || key == CONTROL('h'))
        return EDIT_ERASE;
    if (key == ESCAPE || key == CONTROL('u'))
        return key == ESCAPE ? EDIT_CANCEL : EDIT_CLEAR;
    return key >= ' ' && key <= 0xff ? EDIT_INSERT : EDIT_NOTHING;
}
