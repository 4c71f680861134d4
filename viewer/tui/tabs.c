#include "viewer/tui/tabs.h"

enum { LEAST_HEIGHT_FOR_GROUPS = 8 };

static const char *const group_names[VIEW_GROUPS] = {"overview", "findings", "time",   "jit",
                                                     "timeline", "memory",   "figures"};

struct button {
    struct area area;
    struct page *page;
};

static void free_page(gpointer page) {
    ((struct page *)page)->kind->free(page);
}

static void add_pages_of(struct tabs *tabs, struct desk *desk, const struct view *view) {
    if (view->page == PAGE_FLAME_AND_TABLE)
        g_ptr_array_add(tabs->pages, flame_page_new(desk, view));
    if (view->page == PAGE_PLOT_AND_TABLE)
        g_ptr_array_add(tabs->pages, plot_page_new(desk, view));
    if (view->page == PAGE_TIMELINE)
        tabs->timeline->view = view;
    g_ptr_array_add(tabs->pages,
                    view->page == PAGE_TIMELINE ? tabs->timeline : table_page_new(desk, view));
}

void tabs_init(struct tabs *tabs, struct desk *desk) {
    *tabs =
        (struct tabs){g_ptr_array_new_with_free_func(free_page), g_ptr_array_new(),
                      g_array_new(FALSE, FALSE, sizeof(struct button)), timeline_page_new(desk)};
    g_ptr_array_add(tabs->pages, overview_page_new(desk));
    for (enum view_group group = 0; group < VIEW_GROUPS; group++) {
        if (group == GROUP_MEMORY)
            g_ptr_array_add(tabs->pages, memory_page_new(desk));
        for (const struct view *view = all_views; view->name; view++)
            if (view->group == group)
                add_pages_of(tabs, desk, view);
    }
}

void tabs_clear(struct tabs *tabs) {
    g_ptr_array_unref(tabs->pages);
    g_ptr_array_unref(tabs->shown);
    g_array_unref(tabs->buttons);
}

void tabs_update(struct tabs *tabs, const struct loader *loader, const struct page *current) {
    const struct model *whole = loader_whole(loader);
    const struct model *baseline = loader_baseline(loader);
    g_ptr_array_set_size(tabs->shown, 0);
    for (guint i = 0; whole && i < tabs->pages->len; i++) {
        struct page *page = tabs->pages->pdata[i];
        const struct view *view = page->view;
        if (i == 0 || page == current || (page->kind->has_data && page->kind->has_data(whole)) ||
            (view && (view_has_data(view, whole) || (baseline && view_has_data(view, baseline)))))
            g_ptr_array_add(tabs->shown, page);
    }
}

static struct page *shown_at(const struct tabs *tabs, guint index) {
    return tabs->shown->pdata[index];
}

static bool starts_group(const struct tabs *tabs, guint index) {
    return index == 0 || page_group(shown_at(tabs, index)) != page_group(shown_at(tabs, index - 1));
}

struct page *tab_named(const struct tabs *tabs, const char *name) {
    struct page *by_start = NULL;
    struct page *by_group = NULL;
    for (guint i = 0; i < tabs->shown->len; i++) {
        struct page *page = shown_at(tabs, i);
        if (g_ascii_strcasecmp(page->title, name) == 0)
            return page;
        if (!by_start && g_ascii_strncasecmp(page->title, name, strlen(name)) == 0)
            by_start = page;
        if (!by_group &&
            g_ascii_strncasecmp(group_names[page_group(page)], name, strlen(name)) == 0)
            by_group = page;
    }
    return by_start ? by_start : by_group;
}

struct page *tab_of_group(const struct tabs *tabs, int number) {
    for (guint i = 0; i < tabs->shown->len; i++)
        if (starts_group(tabs, i) && --number == 0)
            return shown_at(tabs, i);
    return NULL;
}

struct page *tab_beside(const struct tabs *tabs, const struct page *current, int step) {
    guint index = 0;
    guint count = tabs->shown->len;
    return g_ptr_array_find(tabs->shown, current, &index)
               ? shown_at(tabs, (index + count + (guint)step) % count)
               : NULL;
}

struct page *tab_at(const struct tabs *tabs, int x, int y) {
    for (guint i = 0; i < tabs->buttons->len; i++)
        if (area_holds(g_array_index(tabs->buttons, struct button, i).area, x, y))
            return g_array_index(tabs->buttons, struct button, i).page;
    return NULL;
}

struct label {
    char text[32];
    unsigned ink;
    struct page *page;
};

static int width_of(const struct label *label) {
    return (int)strlen(label->text);
}

/* Scrolls so that the current label and the one after it are in sight. */
static void draw_row(struct tabs *tabs, struct area area, const GArray *row, guint current) {
    const struct label *labels = (const struct label *)(void *)row->data;
    guint first = current;
    int room = area.width - 2 - width_of(&labels[current]) -
               (current + 1 < row->len ? width_of(&labels[current + 1]) : 0);
    while (first > 0 && (room -= width_of(&labels[first - 1])) >= 0)
        first--;
    struct pen pen = pen_in(area, 0);
    pen_write(&pen, INK_HEADING, first > 0 ? "<" : "");
    for (guint i = first; i < row->len && pen_room(&pen) > 0; i++) {
        struct button button = {{pen.x, area.y, 0, 1}, labels[i].page};
        if (i == first || width_of(&labels[i]) + (i + 1 < row->len) <= pen_room(&pen))
            pen_write(&pen, labels[i].ink, labels[i].text);
        else
            pen_right(&pen, INK_HEADING, ">", pen_room(&pen));
        button.area.width = pen.x - button.area.x;
        g_array_append_val(tabs->buttons, button);
    }
}

static void add_label(GArray *row, struct page *page, unsigned ink, const char *before,
                      const char *name, const char *after) {
    struct label label = {.ink = ink, .page = page};
    g_snprintf(label.text, sizeof label.text, "%s%s%s", before, name, after);
    g_array_append_val(row, label);
}

void tabs_draw(struct tabs *tabs, struct area *area, const struct page *current) {
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct label));
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct label));
    guint member = 0;
    guint group = 0;
    for (guint i = 0; i < tabs->shown->len; i++) {
        struct page *page = shown_at(tabs, i);
        member = page == current ? members->len : member;
        if (page_group(page) == page_group(current))
            add_label(members, page, page == current ? INK_HEADING : INK_PLAIN,
                      page == current ? "[" : " ", page->title, page == current ? "]" : " ");
    }
    for (guint i = 0; i < tabs->shown->len; i++) {
        struct page *page = shown_at(tabs, i);
        bool is_current = page_group(page) == page_group(current);
        char number[] = {' ', (char)('1' + groups->len), ' ', 0};
        if (!starts_group(tabs, i))
            continue;
        group = is_current ? groups->len : group;
        if (is_current && members->len == 1)
            add_label(groups, page, INK_HEADING, " [", page->title, "] ");
        else
            add_label(groups, page, is_current ? INK_HEADING | INK_UNDERLINE : INK_PLAIN, number,
                      group_names[page_group(page)], is_current ? ":" : " ");
    }
    g_array_set_size(tabs->buttons, 0);
    if (members->len == 0)
        area_take_top(area, area->height > 1);
    else if (members->len == 1 || area->height >= LEAST_HEIGHT_FOR_GROUPS)
        draw_row(tabs, area_take_top(area, area->height > 1), groups, group);
    if (members->len > 1)
        draw_row(tabs, area_take_top(area, area->height > 1), members, member);
}
