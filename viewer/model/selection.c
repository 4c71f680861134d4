#include "viewer/model/selection.h"

#include "viewer/base/error.h"
#include "viewer/base/quantity.h"

enum { MARKS_LISTED = 12 };

static bool no_such_mark(const struct model *outline, const char *option, const char *text,
                         GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < outline->marks->len && g_hash_table_size(listed) < MARKS_LISTED; i++) {
        const char *name = g_array_index(outline->marks, struct mark, i).name;
        if (g_hash_table_add(listed, (gpointer)name))
            g_string_append_printf(names, "%s%.60s", names->len ? ", " : "the marks are ", name);
    }
    return FAIL(error, "%s %s: neither a time such as 2.5s nor a mark; %s", option, text,
                names->len ? names->str : "the trace has no marks");
}

static uint64_t *edge_of(struct window *window, bool is_end) {
    return is_end ? &window->to : &window->from;
}

/* Sets the start or the end of each window. Where several marks have the name, --from means the
 * first of them, and --to the first that comes after the window's start. */
static bool resolve_edge(const char *text, bool is_end, const struct model *outline,
                         struct window *window, GArray *windows, GError **error) {
    uint64_t *edge = edge_of(window, is_end);
    g_autoptr(GHashTable) with_own_mark = g_hash_table_new(NULL, NULL);
    bool named = false;
    uint64_t earliest = UINT64_MAX;
    for (guint i = 0; i < outline->marks->len; i++) {
        const struct mark *mark = &g_array_index(outline->marks, struct mark, i);
        struct window *own = &g_array_index(windows, struct window, mark->process->index);
        if (strcmp(mark->name, text) != 0)
            continue;
        named = true;
        if ((is_end && mark->time <= own->from && own->from > 0) ||
            !g_hash_table_add(with_own_mark, (gpointer)mark->process))
            continue;
        *edge_of(own, is_end) = mark->time;
        earliest = MIN(earliest, mark->time);
    }
    if (named)
        *edge = earliest == UINT64_MAX ? 0 : earliest;
    else if (!time_parse(text, edge))
        return no_such_mark(outline, is_end ? "--to" : "--from", text, error);
    for (guint i = 0; i < windows->len; i++)
        if (!g_hash_table_contains(with_own_mark, outline->processes->pdata[i]))
            *edge_of(&g_array_index(windows, struct window, i), is_end) = *edge;
    return true;
}

bool selection_resolve(struct selection selection, const struct model *outline,
                       struct window *window, GArray *process_windows, GError **error) {
    *window = WHOLE_RUN;
    g_array_set_size(process_windows, 0);
    for (guint i = 0; i < outline->processes->len; i++)
        g_array_append_val(process_windows, *window);
    if ((selection.from &&
         !resolve_edge(selection.from, false, outline, window, process_windows, error)) ||
        (selection.to &&
         !resolve_edge(selection.to, true, outline, window, process_windows, error)))
        return false;
    if (window->to < window->from)
        return FAIL(error, "--to %s comes before --from %s", selection.to, selection.from);
    for (guint i = 0; i < process_windows->len; i++)
        window->to = MAX(window->to, g_array_index(process_windows, struct window, i).to);
    return true;
}

bool sources_drain(GPtrArray *sources, GError **error) {
    for (guint i = 0; i < sources->len; i++)
        for (struct source *source = sources->pdata[i]; source->pipe >= 0;)
            if (!source_pump(source, error))
                return false;
    return true;
}

struct model *selection_load(struct selection selection, GPtrArray *sources,
                             struct replay_options options, GError **error) {
    if (!sources_drain(sources, error))
        return NULL;
    g_autoptr(GArray) process_windows = g_array_new(FALSE, FALSE, sizeof(struct window));
    options.window = WHOLE_RUN;
    /* A first pass finds the marks and the earliest start. A replay can also learn of an earlier
     * start late and begin again, but not once an observer has printed what it heard. */
    if (!selection_is_whole(selection) || options.observer) {
        struct model *outline = replay_all(
            sources, &(struct replay_options){.needs = NEED_ONLY_OUTLINE, .window = WHOLE_RUN},
            error);
        bool resolved = outline && selection_resolve(selection, outline, &options.window,
                                                     process_windows, error);
        options.origin = outline ? outline->origin : 0;
        options.process_windows = process_windows;
        if (outline)
            options.narrowing = narrowing_for(outline, selection.phase, selection.thread);
        model_free(outline);
        if (!resolved)
            return NULL;
    }
    return replay_all(sources, &options, error);
}
