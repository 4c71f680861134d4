/* Time against size on log axes, for a trace of --scale. A power of the size is a straight line. */
#include <math.h>

#include "viewer/compare/growth.h"
#include "viewer/tui/page.h"

enum { LABEL = 9, MOST_METHODS = 9, AXIS_LINES = 2, LEAST_PLOT_HEIGHT = 3 };

struct plot_page {
    struct page page;
    struct growth *growth; /* NULL until it is drawn */
    const struct method_growth *methods[MOST_METHODS];
    int count;
    int selected;
    int top;
    struct area list; /* as last drawn */
};

struct plot {
    const struct growth *growth;
    struct area area;
    double low, high; /* logarithms of weights */
};

static const struct growth *prepared(struct plot_page *self) {
    if (self->growth)
        return self->growth;
    struct growth *growth = self->growth = growth_new(loader_whole(self->page.desk->loader));
    self->count = (int)MIN(growth->methods->len, MOST_METHODS);
    for (int i = 0; i < self->count; i++)
        self->methods[i] = growth->methods->pdata[i];
    self->selected = MAX(MIN(self->selected, self->count - 1), 0);
    return growth;
}

static double log_size(const struct plot *plot, unsigned size) {
    return log(plot->growth->sizes[size].value);
}

static double log_weight(const struct plot *plot, const struct series *series, unsigned size) {
    return log(growth_weight(plot->growth, series, size));
}

static int column_of(const struct plot *plot, double size) {
    double first = log_size(plot, 0);
    double range = log_size(plot, plot->growth->size_count - 1) - first;
    return range > 0 ? (int)lround((size - first) / range * (plot->area.width - 1)) : 0;
}

static void put(const struct plot *plot, int column, double weight, unsigned ink,
                const char *mark) {
    double line = round((plot->high - weight) / (plot->high - plot->low) * (plot->area.height - 1));
    if (!(line >= 0 && line < plot->area.height))
        return;
    struct pen pen = pen_in(plot->area, (int)line);
    pen.x += column;
    pen_write(&pen, ink, mark);
}

static void join(const struct plot *plot, unsigned from, unsigned to, double start, double end,
                 unsigned ink, const char *mark) {
    int left = column_of(plot, log_size(plot, from));
    int right = column_of(plot, log_size(plot, to));
    for (int column = left + 1; column < right; column++)
        put(plot, column, start + (end - start) * (column - left) / (right - left), ink, mark);
}

static void draw_points(const struct plot *plot, const struct series *series, int number,
                        unsigned ink) {
    char mark[] = {(char)('1' + number), 0};
    for (unsigned size = 0; size < plot->growth->size_count; size++)
        put(plot, column_of(plot, log_size(plot, size)), log_weight(plot, series, size), ink, mark);
}

/* Draws the series, and through its last point the line of linear growth. */
static void draw_lines(const struct plot *plot, const struct series *series) {
    unsigned last = plot->growth->size_count - 1;
    double end = log_weight(plot, series, last);
    join(plot, 0, last, end - log_size(plot, last) + log_size(plot, 0), end, INK_DIM, ".");
    for (unsigned size = 0; size < last; size++)
        join(plot, size, size + 1, log_weight(plot, series, size),
             log_weight(plot, series, size + 1), INK_ACCENT, "*");
}

static void draw_axes(const struct plot *plot, struct area labels, struct area foot) {
    const struct growth *growth = plot->growth;
    bool has_times = growth->whole.time[growth->size_count - 1] > 0;
    int last = plot->area.height - 1;
    for (int line = 0; line <= last; line++) {
        uint64_t weight = count_of_real(exp(plot->high - (plot->high - plot->low) * line / last));
        struct words words = has_times ? words_for_time(weight) : words_for_count(weight, true);
        struct pen pen = pen_in(labels, line);
        pen_right(&pen, INK_DIM, line == 0 || line == last || line == last / 2 ? words.text : "",
                  LABEL - 1);
        pen_write(&pen, INK_DIM, glyph(GLYPH_UPRIGHT));
    }
    struct pen rule = pen_in(foot, 0);
    struct pen names = pen_in(foot, 1);
    pen_right(&rule, INK_DIM, "", LABEL);
    pen_right(&names, INK_DIM, "size ", LABEL);
    for (unsigned size = 0; size < growth->size_count; size++) {
        int x = plot->area.x + column_of(plot, log_size(plot, size));
        int start = MIN(x, names.right - text_columns(growth->sizes[size].text));
        pen_repeat(&rule, INK_DIM, glyph(GLYPH_RULE), x - rule.x);
        pen_write(&rule, INK_DIM, rule.x == x ? glyph(GLYPH_TICK) : "");
        if (start < names.x)
            continue;
        names.x = start;
        pen_printf(&names, INK_PLAIN, "%s ", growth->sizes[size].text);
    }
}

static void draw_plot(const struct plot_page *self, struct area area) {
    struct area foot = area_take_bottom(&area, AXIS_LINES);
    struct area labels = area_take_left(&area, LABEL);
    struct plot plot = {self->growth, area, INFINITY, -INFINITY};
    for (int i = 0; i < self->count; i++) {
        for (unsigned size = 0; size < self->growth->size_count; size++) {
            double weight = log_weight(&plot, &self->methods[i]->total, size);
            plot.low = isfinite(weight) ? fmin(plot.low, weight) : plot.low;
            plot.high = fmax(plot.high, weight);
        }
    }
    if (area.height < LEAST_PLOT_HEIGHT || area.width < 1 || !isfinite(plot.high))
        return;
    plot.low = fmin(plot.low, plot.high - 1);
    draw_axes(&plot, labels, foot);
    draw_lines(&plot, &self->methods[self->selected]->total);
    for (int i = self->count; i-- > 0;)
        draw_points(&plot, &self->methods[i]->total, i, INK_PLAIN);
    draw_points(&plot, &self->methods[self->selected]->total, self->selected, INK_HEADING);
}

static void draw_list(struct plot_page *self) {
    keep_in_sight(&self->top, self->selected, self->count, self->list.height);
    for (int i = self->top; i < MIN(self->count, self->top + self->list.height); i++) {
        const struct method_growth *method = self->methods[i];
        struct pen pen = pen_in(self->list, i - self->top);
        pen.selected = i == self->selected;
        pen_printf(&pen, INK_BOLD, " %d  ", i + 1);
        if (isnan(method->total.exponent))
            pen_left(&pen, INK_DIM, "-", 8);
        else
            pen_printf(&pen, method->is_at_fault ? INK_BAD : INK_PLAIN, "N^%-6.1f",
                       method->total.exponent);
        pen_printf(&pen, INK_BOLD, "%s  ", model_label(self->growth->model, method->method->name));
        pen_write(&pen, INK_BAD, method->is_at_fault ? "at fault  " : "");
        pen_finish(&pen, INK_DIM, method->method->unit);
    }
}

static void draw(struct page *page, struct area area) {
    struct plot_page *self = (struct plot_page *)page;
    struct arena arena = {0};
    const char *obstacle = growth_obstacle(prepared(self), &arena);
    struct pen pen = pen_in(area_take_top(&area, 1), 0);
    pen_heading(&pen, "Time against size, on log axes; the dots grow as N");
    if (obstacle)
        area_write_wrapped(&area, INK_FAIR, obstacle, 2);
    arena_clear(&arena);
    self->list = area_take_bottom(&area, MIN(self->count, area.height / 3));
    draw_plot(self, area);
    draw_list(self);
}

static bool act(struct page *page, enum action action, const char *text) {
    (void)text;
    struct plot_page *self = (struct plot_page *)page;
    prepared(self);
    if (action != ACTION_ENTER || self->count == 0)
        return move_selection(&self->selected, action, self->count, self->list.height);
    page->desk->wanted =
        (struct subject_ref){SUBJECT_METHOD, self->methods[self->selected]->method};
    return true;
}

static void click(struct page *page, struct input input) {
    struct plot_page *self = (struct plot_page *)page;
    int index = self->top + input.y - self->list.y;
    if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN)
        act(page, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN, NULL);
    if (input.kind != INPUT_PRESS || !area_holds(self->list, input.x, input.y))
        return;
    if (index == self->selected)
        act(page, ACTION_ENTER, NULL);
    self->selected = MIN(index, self->count - 1);
}

static void forget(struct page *page) {
    g_clear_pointer(&((struct plot_page *)page)->growth, growth_free);
}

static void free_page(struct page *page) {
    forget(page);
    g_free(page);
}

struct page *plot_page_new(struct desk *desk, const struct view *view) {
    static const struct page_kind kind = {CONTEXT_PLOT, true, draw, act, click, forget, free_page};
    struct plot_page *self = g_new(struct plot_page, 1);
    *self = (struct plot_page){.page = {&kind, desk, "plot", view}};
    return &self->page;
}
