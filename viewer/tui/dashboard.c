/* The dashboard's loop: which page is shown, and who gets each key. */
#include "viewer/tui/dashboard.h"

#include "viewer/model/account.h"
#include "viewer/tui/bars.h"
#include "viewer/tui/tabs.h"

enum { MICROSECONDS_BETWEEN_PROGRESS_FRAMES = 100 * 1000, MOST_EARLY_KEYS = 64 };

struct dashboard {
    struct desk desk;
    struct tabs tabs;
    GPtrArray *trail; /* the tab that was chosen, and the pages that were opened from it */
    const struct binding *asking;
    GString *typed;
    GArray *early_keys; /* typed while the page was not ready */
    bool is_stale;
    bool quits;
};

static struct page *current(const struct dashboard *self) {
    return self->trail->pdata[self->trail->len - 1];
}

static bool is_a_tab(const struct dashboard *self, const struct page *page) {
    return g_ptr_array_find(self->tabs.pages, page, NULL);
}

static bool is_ready(const struct dashboard *self, const struct page *page) {
    const struct loader *loader = self->desk.loader;
    if (page->view && page->view->needs & NEED_SPANS && loader_has_only_sketch(loader))
        return false;
    return page->kind->context == CONTEXT_HELP ||
           (page->kind->uses_whole_run ? loader_whole(loader) : loader_model(loader));
}

static void forget(void *context, bool whole_too) {
    struct dashboard *self = context;
    const GPtrArray *lists[] = {self->tabs.pages, self->trail};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            struct page *page = lists[list]->pdata[i];
            if (page->kind->forget && (whole_too || !page->kind->uses_whole_run))
                page->kind->forget(page);
        }
    }
    g_clear_pointer(&self->desk.calls, call_tree_free);
    self->is_stale = true;
}

static void go_back_to(struct dashboard *self, guint length) {
    while (self->trail->len > length) {
        struct page *page = g_ptr_array_steal_index(self->trail, self->trail->len - 1);
        if (!is_a_tab(self, page))
            page->kind->free(page);
    }
}

static void choose_tab(struct dashboard *self, struct page *tab) {
    if (tab) {
        go_back_to(self, 0);
        g_ptr_array_add(self->trail, tab);
    }
}

static const struct page *current_tab(const struct dashboard *self) {
    guint index = self->trail->len - 1;
    while (!is_a_tab(self, self->trail->pdata[index]))
        index--;
    return self->trail->pdata[index];
}

static void choose_named_tab(struct dashboard *self, const char *name) {
    if (!tab_named(&self->tabs, name))
        desk_say(&self->desk, "This trace has no tab '%s'", name);
    choose_tab(self, tab_named(&self->tabs, name));
}

static void go_where_wanted(struct dashboard *self) {
    struct subject_ref wanted = self->desk.wanted;
    const struct site *site = wanted.kind == SUBJECT_SITE ? wanted.subject : NULL;
    self->desk.wanted = (struct subject_ref){SUBJECT_NONE, NULL};
    if (self->desk.wanted_tab) {
        choose_named_tab(self, g_steal_pointer(&self->desk.wanted_tab));
    } else if (site && !site->method) {
        desk_say(&self->desk, "This site has no method");
    } else if (site || wanted.kind == SUBJECT_METHOD) {
        g_ptr_array_add(self->trail,
                        method_page_new(&self->desk, site ? site->method : wanted.subject, site));
    } else if (wanted.kind != SUBJECT_NONE && loader_has_only_sketch(self->desk.loader)) {
        desk_say(&self->desk, "The timeline is still being read");
    } else if (wanted.kind != SUBJECT_NONE) {
        timeline_page_show(self->tabs.timeline, wanted);
        g_ptr_array_add(self->trail, self->tabs.timeline);
    }
}

static void type_window(struct dashboard *self, const char *text) {
    g_auto(GStrv) edges = g_strsplit(text, "..", 2);
    const char *from = edges[0] ? g_strstrip(edges[0]) : "";
    const char *to = edges[0] && edges[1] ? g_strstrip(edges[1]) : "";
    desk_set_window(&self->desk, *from ? from : NULL, *to ? to : NULL);
}

static void type_label(struct dashboard *self, enum action action, const char *text) {
    struct selection selection = loader_selection(self->desk.loader);
    *(action == ACTION_TYPE_PHASE ? &selection.phase : &selection.thread) = *text ? text : NULL;
    desk_select(&self->desk, selection);
}

/* Wall time comes first without its idle waits, which would hide all else, and then with them. */
static void next_measure(struct dashboard *self) {
    const struct model *whole = loader_whole(self->desk.loader);
    struct lens *lens = &self->desk.lens;
    enum measure_id before = lens->measure;
    if (!lens->skips_idle) {
        do
            lens->measure = (lens->measure + 1) % MEASURES;
        while (lens->measure != MEASURE_CPU && !(whole->contents & measures[lens->measure].needs));
    }
    bool has_changed = lens->measure != before || lens->skips_idle;
    lens->skips_idle =
        !lens->skips_idle && lens->measure == MEASURE_WALL && account_of(whole).idle > 0;
    if (has_changed)
        desk_say(&self->desk, "Samples now show %s%s", measures[lens->measure].noun,
                 lens->skips_idle ? ", without idle waits" : "");
    else
        desk_say(&self->desk, "This trace has no other measure. " HOW_TO_SAMPLE_BYTES);
    forget(self, false);
}

/* A run that mostly waits opens with wall time on every page. */
static void choose_first_measure(struct lens *lens, const struct model *whole) {
    if (lens->measure == MEASURE_CPU) {
        *lens = first_screen_lens(whole, *lens);
        lens->skips_idle &= account_of(whole).idle > 0;
    }
    lens->is_chosen = true;
}

static void fold_libraries(struct dashboard *self) {
    self->desk.lens.folds_libraries = !self->desk.lens.folds_libraries;
    desk_say(&self->desk, self->desk.lens.folds_libraries
                              ? "Libraries are folded into their callers"
                              : "Libraries are shown");
    forget(self, false);
}

static void act(struct dashboard *self, enum action action, int key, const char *text) {
    struct page *page = current(self);
    if (is_ready(self, page) && page->kind->act(page, action, text)) {
        go_where_wanted(self);
    } else if (action == ACTION_QUIT && page->kind->context != CONTEXT_HELP) {
        self->quits = true;
    } else if (action == ACTION_HELP && page->kind->context != CONTEXT_HELP) {
        g_ptr_array_add(self->trail, help_page_new(&self->desk, page->kind->context));
    } else if (action == ACTION_BACK || action == ACTION_QUIT || action == ACTION_HELP) {
        if (self->trail->len > 1)
            go_back_to(self, self->trail->len - 1);
        else
            choose_tab(self, self->tabs.pages->pdata[0]);
    } else if (action == ACTION_REPAINT) {
        screen_repaint();
    } else if (action == ACTION_FOLLOW) {
        loader_follow(self->desk.loader, !loader_follows(self->desk.loader));
    } else if (self->tabs.shown->len == 0) {
        return;
    } else if (action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB) {
        choose_tab(self,
                   tab_beside(&self->tabs, current_tab(self), action == ACTION_NEXT_TAB ? 1 : -1));
    } else if (action == ACTION_NUMBERED_TAB) {
        choose_tab(self, tab_of_group(&self->tabs, key - '0'));
    } else if (action == ACTION_NAMED_TAB && text) {
        choose_named_tab(self, text);
    } else if (action == ACTION_TYPE_WINDOW && text) {
        type_window(self, text);
    } else if (action == ACTION_CLEAR_WINDOW) {
        desk_select(&self->desk, (struct selection){0});
    } else if ((action == ACTION_TYPE_PHASE || action == ACTION_TYPE_THREAD) && text) {
        type_label(self, action, text);
    } else if (action == ACTION_NEXT_MEASURE) {
        next_measure(self);
    } else if (action == ACTION_FOLD_LIBRARIES) {
        fold_libraries(self);
    }
}

static void edit(struct dashboard *self, int key) {
    GString *typed = self->typed;
    enum editing editing = editing_for(key);
    const char *last = g_utf8_find_prev_char(typed->str, typed->str + typed->len);
    if (editing == EDIT_INSERT)
        g_string_append_c(typed, (char)key);
    else if (editing == EDIT_ERASE || editing == EDIT_CLEAR)
        g_string_truncate(typed, last && editing == EDIT_ERASE ? (gsize)(last - typed->str) : 0);
    if (editing != EDIT_ACCEPT && editing != EDIT_CANCEL)
        return;
    enum action action = self->asking->action;
    self->asking = NULL;
    if (editing == EDIT_ACCEPT)
        act(self, action, key, typed->str);
    g_string_truncate(typed, 0);
}

static void press(struct dashboard *self, int key) {
    const struct binding *binding = binding_for(key, current(self)->kind->context);
    g_string_truncate(self->desk.message, 0);
    if (self->asking)
        edit(self, key);
    else if (binding && binding->prompt)
        self->asking = binding;
    else if (binding)
        act(self, binding->action, key, NULL);
}

static void click(struct dashboard *self, struct input input) {
    struct page *page = current(self);
    if (input.kind == INPUT_PRESS && tab_at(&self->tabs, input.x, input.y)) {
        choose_tab(self, tab_at(&self->tabs, input.x, input.y));
    } else if (is_ready(self, page)) {
        page->kind->click(page, input);
        go_where_wanted(self);
    }
}

static void draw(struct dashboard *self) {
    gint64 started = g_get_monotonic_time();
    struct page *page = current(self);
    struct area area = whole_screen();
    screen_begin();
    tabs_update(&self->tabs, self->desk.loader, current_tab(self));
    draw_title(area_take_top(&area, 1), &self->desk);
    struct area status = area_take_bottom(&area, area.height > 1);
    tabs_draw(&self->tabs, &area, current_tab(self));
    if (is_ready(self, page))
        page->kind->draw(page, area);
    else
        draw_progress(area, &self->desk);
    if (self->asking)
        draw_prompt(status, self->asking->prompt, self->typed->str);
    else
        draw_status(status, &self->desk, page->kind->context);
    screen_show();
    self->is_stale = false;
    loader_note_drawing_time(self->desk.loader, g_get_monotonic_time() - started);
}

/* A key for a page that is still loading waits for it, so that typing ahead works. */
static bool must_wait(const struct dashboard *self, int key) {
    const struct binding *binding = binding_for(key, current(self)->kind->context);
    enum action action = binding ? binding->action : ACTION_NONE;
    bool is_loading = !is_ready(self, current(self)) && loader_progress(self->desk.loader) >= 0;
    if (!is_loading || (action == ACTION_QUIT && !self->asking))
        return false;
    return self->early_keys->len > 0 || !loader_whole(self->desk.loader) ||
           (!self->asking && action > ACTION_REPAINT);
}

/* A page acts on what it last drew, so each key is drawn before the next is taken. */
static void take(struct dashboard *self, struct input input) {
    if (self->is_stale)
        draw(self);
    if (input.kind != INPUT_KEY)
        click(self, input);
    else if (!must_wait(self, input.key))
        press(self, input.key);
    else if (self->early_keys->len < MOST_EARLY_KEYS)
        g_array_append_val(self->early_keys, input.key);
    if (!self->quits)
        draw(self);
}

static void take_input(struct dashboard *self) {
    if (self->early_keys->len > 0 && is_ready(self, current(self))) {
        g_autoptr(GArray) keys = g_array_copy(self->early_keys);
        g_array_set_size(self->early_keys, 0);
        for (guint i = 0; i < keys->len; i++)
            take(self, (struct input){.kind = INPUT_KEY, .key = g_array_index(keys, int, i)});
    }
    for (struct input input; !self->quits && (input = terminal_read()).kind != INPUT_NONE;)
        take(self, input);
}

static bool run(struct dashboard *self, GError **error) {
    struct loader *loader = self->desk.loader;
    gint64 next_progress_frame = 0;
    do {
        bool was_reading = loader_progress(loader) >= 0;
        bool had_model = loader_whole(loader);
        if (!loader_work(loader, error))
            return false;
        bool is_reading = loader_progress(loader) >= 0;
        bool model_changed = self->is_stale || was_reading || is_reading;
        bool has_first_look = !had_model && loader_whole(loader);
        if (has_first_look)
            choose_first_measure(&self->desk.lens, loader_whole(loader));
        if (model_changed &&
            (!is_reading || has_first_look || g_get_monotonic_time() >= next_progress_frame)) {
            draw(self);
            next_progress_frame = g_get_monotonic_time() + MICROSECONDS_BETWEEN_PROGRESS_FRAMES;
        }
        take_input(self);
    } while (!self->quits && terminal_wait(loader_pipe(loader), loader_idle_time(loader)));
    return true;
}

bool dashboard_run(const struct dashboard_options *options, GError **error) {
    if (!terminal_open(error))
        return false;
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) typed = g_string_new(NULL);
    g_autoptr(GPtrArray) trail = g_ptr_array_new();
    g_autoptr(GArray) early_keys = g_array_new(FALSE, FALSE, sizeof(int));
    struct dashboard self = {
        .desk = {.options = options, .message = message, .lens = options->report.view.lens},
        .trail = trail,
        .typed = typed,
        .early_keys = early_keys};
    tabs_init(&self.tabs, &self.desk);
    g_ptr_array_add(trail, self.tabs.pages->pdata[0]);
    self.desk.loader = loader_new(options, forget, &self);
    bool succeeded = run(&self, error);
    terminal_close();
    forget(&self, true);
    go_back_to(&self, 0);
    tabs_clear(&self.tabs);
    loader_free(self.desk.loader);
    return succeeded;
}

void dashboard_restore_terminal(void) {
    terminal_restore();
}
