/* The dashboard's loop: which page is shown, and who gets each key. */
#include "viewer/tui/dashboard.h"

#include "viewer/tui/bars.h"

enum { MICROSECONDS_BETWEEN_PROGRESS_FRAMES = 100 * 1000, MOST_EARLY_KEYS = 64 };

struct dashboard {
    struct desk desk;
    GPtrArray *pages; /* one for every view */
    GPtrArray *tabs;  /* those that have data */
    GPtrArray *trail; /* the tab that was chosen, and the pages that were opened from it */
    struct page *timeline;
    const struct binding *asking;
    GString *typed;
    GArray *early_keys; /* typed while the page was not ready */
    struct area tabs_area;
    GArray *tab_ends;
    bool is_stale;
    bool quits;
};

static struct page *current(const struct dashboard *self) {
    return self->trail->pdata[self->trail->len - 1];
}

static bool is_a_tab(const struct dashboard *self, const struct page *page) {
    return g_ptr_array_find(self->pages, page, NULL);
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
    const GPtrArray *lists[] = {self->pages, self->trail};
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

static void choose_tab(struct dashboard *self, guint index) {
    if (index < self->tabs->len) {
        go_back_to(self, 0);
        g_ptr_array_add(self->trail, self->tabs->pdata[index]);
    }
}

static const struct page *current_tab(const struct dashboard *self) {
    guint index = self->trail->len - 1;
    while (!is_a_tab(self, self->trail->pdata[index]))
        index--;
    return self->trail->pdata[index];
}

static void choose_named_tab(struct dashboard *self, const char *name) {
    guint found = self->tabs->len;
    for (guint i = self->tabs->len; i-- > 0;) {
        const char *title = ((const struct page *)self->tabs->pdata[i])->title;
        if (g_ascii_strncasecmp(title, name, strlen(name)) == 0)
            found = i;
    }
    if (found == self->tabs->len)
        desk_say(&self->desk, "This trace has no tab '%s'", name);
    choose_tab(self, found);
}

static void list_tabs(struct dashboard *self) {
    const struct model *whole = loader_whole(self->desk.loader);
    g_ptr_array_set_size(self->tabs, 0);
    for (guint i = 0; whole && i < self->pages->len; i++) {
        struct page *page = self->pages->pdata[i];
        const struct view *view = page->view;
        bool can_be_plotted =
            page == self->timeline && (whole->is_recent->len > 1 || whole->marks->len > 0);
        const struct model *baseline = loader_baseline(self->desk.loader);
        if (!view || view_has_data(view, whole) || can_be_plotted || page == current_tab(self) ||
            (baseline && view_has_data(view, baseline)))
            g_ptr_array_add(self->tabs, page);
    }
}

static void go_where_wanted(struct dashboard *self) {
    struct place place = self->desk.wanted;
    const struct site *site = place.kind == SUBJECT_SITE ? place.subject : NULL;
    self->desk.wanted = (struct place){SUBJECT_NONE, NULL};
    if (self->desk.wanted_tab) {
        choose_named_tab(self, g_steal_pointer(&self->desk.wanted_tab));
    } else if (site && !site->method) {
        desk_say(&self->desk, "This site has no method");
    } else if (site || place.kind == SUBJECT_METHOD) {
        g_ptr_array_add(self->trail,
                        method_page_new(&self->desk, site ? site->method : place.subject, site));
    } else if (place.kind != SUBJECT_NONE && loader_has_only_sketch(self->desk.loader)) {
        desk_say(&self->desk, "The timeline is still being read");
    } else if (place.kind != SUBJECT_NONE) {
        timeline_page_show(self->timeline, place);
        g_ptr_array_add(self->trail, self->timeline);
    }
}

static void type_window(struct dashboard *self, const char *text) {
    g_auto(GStrv) edges = g_strsplit(text, "..", 2);
    const char *from = edges[0] ? g_strstrip(edges[0]) : "";
    const char *to = edges[0] && edges[1] ? g_strstrip(edges[1]) : "";
    desk_select(&self->desk, (struct selection){*from ? from : NULL, *to ? to : NULL});
}

static void act(struct dashboard *self, enum action action, int key, const char *text) {
    struct page *page = current(self);
    guint tab = 0;
    g_ptr_array_find(self->tabs, current_tab(self), &tab);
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
            choose_tab(self, 0);
    } else if (action == ACTION_REPAINT) {
        screen_repaint();
    } else if (action == ACTION_FOLLOW) {
        loader_follow(self->desk.loader, !loader_follows(self->desk.loader));
    } else if (self->tabs->len == 0) {
        return;
    } else if (action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB) {
        choose_tab(self,
                   (tab + (action == ACTION_NEXT_TAB ? 1 : self->tabs->len - 1)) % self->tabs->len);
    } else if (action == ACTION_NUMBERED_TAB) {
        choose_tab(self, (guint)(key - '1'));
    } else if (action == ACTION_NAMED_TAB && text) {
        choose_named_tab(self, text);
    } else if (action == ACTION_TYPE_WINDOW || action == ACTION_CLEAR_WINDOW) {
        type_window(self, text ? text : "");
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
    if (input.kind == INPUT_PRESS && area_holds(self->tabs_area, input.x, input.y)) {
        guint tab = 0;
        while (tab < self->tab_ends->len && input.x >= g_array_index(self->tab_ends, int, tab))
            tab++;
        choose_tab(self, tab);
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
    list_tabs(self);
    draw_title(area_take_top(&area, 1), &self->desk);
    struct area status = area_take_bottom(&area, area.height > 1);
    self->tabs_area = area_take_top(&area, area.height > 1);
    draw_tabs(self->tabs_area, self->tabs, current_tab(self), self->tab_ends);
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
        if (model_changed &&
            (!is_reading || has_first_look || g_get_monotonic_time() >= next_progress_frame)) {
            draw(self);
            next_progress_frame = g_get_monotonic_time() + MICROSECONDS_BETWEEN_PROGRESS_FRAMES;
        }
        take_input(self);
    } while (!self->quits && terminal_wait(loader_pipe(loader), loader_idle_time(loader)));
    return true;
}

static void add_pages_of(struct dashboard *self, const struct view *view) {
    if (view->page == PAGE_FLAME_AND_TABLE)
        g_ptr_array_add(self->pages, flame_page_new(&self->desk, view));
    if (view->page == PAGE_TIMELINE)
        self->timeline->view = view;
    g_ptr_array_add(self->pages, view->page == PAGE_TIMELINE ? self->timeline
                                                             : table_page_new(&self->desk, view));
}

static void add_pages(struct dashboard *self) {
    g_ptr_array_add(self->pages, overview_page_new(&self->desk));
    g_ptr_array_add(self->trail, self->pages->pdata[0]);
    self->timeline = timeline_page_new(&self->desk);
    for (int is_early = true; is_early >= 0; is_early--)
        for (const struct view *view = all_views; view->name; view++)
            if (!!(view->traits & VIEW_HAS_EARLY_TAB) == is_early)
                add_pages_of(self, view);
}

static void free_page(gpointer page) {
    ((struct page *)page)->kind->free(page);
}

bool dashboard_run(const struct dashboard_options *options, GError **error) {
    if (!terminal_open(error))
        return false;
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) typed = g_string_new(NULL);
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(free_page);
    g_autoptr(GPtrArray) tabs = g_ptr_array_new();
    g_autoptr(GPtrArray) trail = g_ptr_array_new();
    g_autoptr(GArray) early_keys = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) tab_ends = g_array_new(FALSE, TRUE, sizeof(int));
    struct dashboard self = {.desk = {.options = options, .message = message},
                             .pages = pages,
                             .tabs = tabs,
                             .trail = trail,
                             .typed = typed,
                             .early_keys = early_keys,
                             .tab_ends = tab_ends};
    add_pages(&self);
    self.desk.loader = loader_new(options, forget, &self);
    bool succeeded = run(&self, error);
    terminal_close();
    forget(&self, true);
    go_back_to(&self, 0);
    loader_free(self.desk.loader);
    return succeeded;
}

void dashboard_restore_terminal(void) {
    terminal_restore();
}
