/* The keys, from the table of bindings. Those of the page that asked come first. */
#include "viewer/tui/page.h"

enum { KEYS_WIDTH = 19, COLUMN_WIDTH = 66 };

struct help_line {
    char *keys; /* NULL for a heading */
    const char *text;
};

struct help_page {
    struct page page;
    GArray *lines;
    int top;
    int last_top;
    int height;
};

static void add_section(GArray *lines, const char *title, unsigned contexts) {
    g_array_append_vals(lines, &(struct help_line){NULL, title}, 1);
    for (const struct binding *binding = bindings; binding->help; binding++) {
        bool is_general = binding->contexts == CONTEXT_ALL;
        if (is_general != (contexts == CONTEXT_ALL) || !(binding->contexts & contexts))
            continue;
        GString *keys = g_string_new(NULL);
        for (int i = 0; i < MOST_KEYS && binding->keys[i]; i++)
            if (name_of_key(binding->keys[i]))
                g_string_append_printf(keys, "%s ", name_of_key(binding->keys[i]));
        g_array_append_vals(lines, &(struct help_line){g_string_free(keys, FALSE), binding->help},
                            1);
    }
}

static void draw(struct page *page, struct area area) {
    struct help_page *self = (struct help_page *)page;
    int columns = MAX(area.width / COLUMN_WIDTH, 1);
    int width = area.width / columns;
    self->height = area.height;
    self->last_top = MAX((int)self->lines->len - columns * area.height, 0);
    int next = self->top = MIN(self->top, self->last_top);
    for (int column = 0; column < columns; column++) {
        struct area part = area_take_left(&area, width - 1);
        area_take_left(&area, 1);
        for (int y = 0; y < part.height && next < (int)self->lines->len; y++) {
            const struct help_line *line = &g_array_index(self->lines, struct help_line, next++);
            struct pen pen = pen_in(part, y);
            if (!line->keys) {
                pen_heading(&pen, line->text);
                continue;
            }
            pen_left(&pen, INK_BOLD, line->keys, KEYS_WIDTH);
            pen_write(&pen, INK_PLAIN, line->text);
        }
    }
    if (self->top < self->last_top)
        desk_say(page->desk, "Space for more, Esc to go back");
}

static bool act(struct page *page, enum action action, const char *text) {
    (void)text;
    struct help_page *self = (struct help_page *)page;
    return move_selection(&self->top, action, self->last_top + 1, self->height);
}

static void click(struct page *page, struct input input) {
    if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN)
        act(page, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN, NULL);
}

static void free_page(struct page *page) {
    GArray *lines = ((struct help_page *)page)->lines;
    for (guint i = 0; i < lines->len; i++)
        g_free(g_array_index(lines, struct help_line, i).keys);
    g_array_unref(lines);
    g_free(page);
}

struct page *help_page_new(struct desk *desk, enum context first) {
    static const struct page_kind kind = {CONTEXT_HELP, true, draw, act, click, NULL, free_page};
    static const struct {
        const char *title;
        unsigned contexts;
    } sections[] = {
        {"Keys on the overview", CONTEXT_OVERVIEW},  {"Keys in tables", CONTEXT_TABLES},
        {"Keys on the flame graph", CONTEXT_FLAME},  {"Keys on the plot of growth", CONTEXT_PLOT},
        {"Keys on the memory page", CONTEXT_MEMORY}, {"Keys on the timeline", CONTEXT_TIMELINE}};
    struct help_page *self = g_new(struct help_page, 1);
    *self = (struct help_page){.page = {&kind, desk, "help"},
                               .lines = g_array_new(FALSE, FALSE, sizeof(struct help_line))};
    for (int is_first = 1; is_first >= 0; is_first--) {
        for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
            if (!!(sections[i].contexts & first) == is_first)
                add_section(self->lines, sections[i].title, sections[i].contexts);
        if (is_first)
            add_section(self->lines, "Keys everywhere", CONTEXT_ALL);
    }
    return &self->page;
}
