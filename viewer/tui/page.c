#include "viewer/tui/page.h"

void desk_say(struct desk *desk, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(desk->message, format, arguments);
    va_end(arguments);
}

struct call_tree *desk_calls(struct desk *desk) {
    if (!desk->calls)
        desk->calls = call_tree_new(loader_model(desk->loader), CPU_LENS);
    return desk->calls;
}

void desk_select(struct desk *desk, struct selection selection) {
    g_autoptr(GError) error = NULL;
    if (!loader_select(desk->loader, selection, &error))
        desk_say(desk, "%s", error->message);
}

bool move_selection(int *selected, enum action action, int size, int page) {
    switch (action) {
    case ACTION_UP:
    case ACTION_DOWN:
        *selected += action == ACTION_UP ? -1 : 1;
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        *selected += (action == ACTION_PAGE_UP ? -1 : 1) * MAX(page, 1);
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
        *selected = action == ACTION_FIRST ? 0 : size - 1;
        break;
    default:
        return false;
    }
    *selected = MAX(MIN(*selected, size - 1), 0);
    return true;
}

void keep_in_sight(int *top, int selected, int size, int page) {
    *top = MIN(MAX(*top, selected - MAX(page, 1) + 1), selected);
    *top = MAX(MIN(*top, size - page), 0);
}
