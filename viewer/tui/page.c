#include "viewer/tui/page.h"

#include "viewer/views/rows.h"

void desk_say(struct desk *desk, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(desk->message, format, arguments);
    va_end(arguments);
}

struct call_tree *desk_calls(struct desk *desk) {
    if (!desk->calls)
        desk->calls = call_tree_new(loader_model(desk->loader), desk->lens);
    return desk->calls;
}

void desk_select(struct desk *desk, struct selection selection) {
    g_autoptr(GError) error = NULL;
    if (!loader_select(desk->loader, selection, &error))
        desk_say(desk, "%s", error->message);
}

struct value desk_weight(const struct desk *desk, uint64_t weight, uint64_t whole) {
    struct value value = value_of_weight(loader_model(desk->loader), desk->lens, weight);
    return value.type != VALUE_NULL ? value : value_share(weight, whole);
}

void desk_set_window(struct desk *desk, const char *from, const char *to) {
    struct selection now = loader_selection(desk->loader);
    desk_select(desk, (struct selection){from, to, now.phase, now.thread});
}

void desk_narrow_to(struct desk *desk, struct subject_ref chosen) {
    struct selection selection = loader_selection(desk->loader);
    if (chosen.kind != SUBJECT_PHASE && chosen.kind != SUBJECT_THREAD) {
        desk_say(desk, "Choose a phase or a thread first");
        return;
    }
    if (!(loader_whole(desk->loader)->contents & HAS_LABELS)) {
        desk_say(desk, "This trace's samples do not say which phase or thread they are of");
        return;
    }
    if (chosen.kind == SUBJECT_PHASE)
        selection.phase = ((const struct phase *)chosen.subject)->name;
    else
        selection.thread = chosen.subject;
    desk_select(desk, selection);
    desk->wanted_tab = "flame";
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
