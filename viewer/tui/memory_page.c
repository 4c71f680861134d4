/* Memory over the run, with the collections, and what was live at the cursor. */
#include <math.h>

#include "viewer/model/live.h"
#include "viewer/model/pause_log.h"
#include "viewer/tui/charts.h"
#include "viewer/tui/page.h"
#include "viewer/views/live_lines.h"
#include "viewer/views/plots.h"

enum { LABEL = 19, MOST_LINES = 100, LONG_STEP = 10 };

struct memory_page {
    struct page page;
    bool has_cursor; /* until it is moved, the cursor is on the peak */
    uint64_t cursor;
    int selected;
    int top;
    struct table *lines; /* at the cursor; NULL until they are drawn */

    /* As last drawn. */
    struct area chart;
    struct area list;
};

static const struct cell *resident_gauge(const struct model *model) {
    FOR_EACH_CELL (cell, model, TRACE_CELL_GAUGE)
        if (strcmp(cell->key.name, "memory/resident") == 0)
            return cell;
    return NULL;
}

static bool has_data(const struct model *model) {
    return model->contents & HAS_LIVE || resident_gauge(model);
}

static uint64_t time_of_peak(const struct model *model) {
    g_autoptr(GArray) levels = model->contents & HAS_LIVE || !resident_gauge(model)
                                   ? live_levels(model, &model->all_live)
                                   : history_points(model->history, &resident_gauge(model)->tally);
    return levels->len > 0 ? live_peak(levels).time : 0;
}

static void forget(struct page *page) {
    g_clear_pointer(&((struct memory_page *)page)->lines, table_free);
}

static void move_cursor(struct memory_page *self, double time) {
    self->cursor = (uint64_t)CLAMP(time, 0, (double)loader_whole(self->page.desk->loader)->end);
    self->has_cursor = true;
    forget(&self->page);
}

/* Draws one chart, with its highest value and its value at the cursor. It frees the array of
 * values. */
static void draw_bytes(struct area area, const char *name, double *bytes, int cursor) {
    double at_cursor = bytes[cursor];
    struct area labels = area_take_left(&area, LABEL);
    double highest = chart_tall(area, INK_ACCENT, bytes);
    struct pen pen = pen_in(labels, 0);
    pen_left(&pen, INK_BOLD, name, 9);
    pen_right(&pen, INK_DIM, highest > 0 ? words_for_bytes(count_of_real(highest)).text : "", 9);
    pen = pen_in(labels, MAX(labels.height - 1, 1));
    pen_left(&pen, INK_PLAIN, "at cursor", 9);
    pen_right(&pen, INK_PLAIN,
              at_cursor >= 0 ? words_for_bytes(count_of_real(at_cursor)).text : "-", 9);
    g_free(bytes);
}

struct pause_plot {
    struct window run;
    int width;
    double *time;
};

static void add_pause(const struct pause_facts *pause, void *context) {
    struct pause_plot *plot = context;
    double *column = &plot->time[plot_column_of(plot->run, plot->width, pause->start)];
    *column = fmax(*column, 0) + (double)pause_length(pause);
}

static void draw_collections(struct pen pen, const struct model *model, int width) {
    g_autofree double *time = g_new(double, width);
    for (int i = 0; i < width; i++)
        time[i] = NAN;
    pauses_visit(model, add_pause, &(struct pause_plot){model_extent(model), width, time});
    pen_left(&pen, INK_BOLD, "collections", LABEL);
    chart_values(&pen, INK_BAD, time, width);
}

static void draw_axis(struct pen pen, const struct model *model, int width, int cursor) {
    g_autofree char *label = g_strdup_printf("0 to %s", words_for_time(model->end).text);
    pen_left(&pen, INK_DIM, label, LABEL);
    pen_repeat(&pen, INK_DIM, glyph(GLYPH_RULE), cursor);
    pen_write(&pen, INK_BOLD, glyph(GLYPH_RISING));
    pen_repeat(&pen, INK_DIM, glyph(GLYPH_RULE), width - cursor - 1);
}

static const struct row *row_at(const struct memory_page *self, int index) {
    const struct row *row = self->lines ? self->lines->root->first_child : NULL;
    while (row && index-- > 0)
        row = row->next;
    return row;
}

static int count_lines(const struct memory_page *self) {
    int count = 0;
    for (const struct row *row = row_at(self, 0); row; row = row->next)
        count++;
    return count;
}

static void draw_lines(struct memory_page *self, const struct model *model, struct area area) {
    if (!self->lines)
        self->lines =
            live_lines_at(model, self->cursor, MOST_LINES, &self->page.desk->options->report.view);
    const struct table *table = self->lines;
    g_autofree char *title =
        g_strdup_printf(model->contents & HAS_LIVE ? "Live at %s, from samples" : "At %s",
                        words_for_time(self->cursor).text);
    struct pen pen = pen_in(area_take_top(&area, 1), 0);
    pen_heading(&pen, title);
    if (!(model->contents & HAS_LIVE))
        area_write_wrapped(&area, INK_DIM, HOW_TO_SAMPLE_BYTES, 2);
    self->list = area;
    self->selected = MAX(MIN(self->selected, count_lines(self) - 1), 0);
    keep_in_sight(&self->top, self->selected, count_lines(self), area.height);
    const struct row *row = row_at(self, self->top);
    for (int i = 0; row && i < area.height; i++, row = row->next) {
        struct value type = row_value(table, row, "type");
        struct value text = row_value(table, row, "text");
        pen = pen_in(area, i);
        pen.selected = self->top + i == self->selected;
        pen_figure(&pen, INK_PLAIN, row_value(table, row, "live"), 9);
        pen_figure(&pen, INK_PLAIN, row_value(table, row, "share"), 7);
        pen_printf(&pen, INK_BOLD, "  %s  ", row->values[0].text);
        if (type.type != VALUE_NULL)
            pen_printf(&pen, INK_DIM, "%s  ", type.text);
        pen_finish(&pen, INK_PLAIN, text.type != VALUE_NULL ? text.text : "");
    }
}

static void draw(struct page *page, struct area area) {
    struct memory_page *self = (struct memory_page *)page;
    const struct model *model = loader_whole(page->desk->loader);
    struct window run = model_extent(model);
    int width = MAX(area.width - LABEL, 1);
    int height = MAX(area.height / 5, 1);
    if (!self->has_cursor && !self->lines)
        self->cursor = time_of_peak(model);
    int cursor = plot_column_of(run, width, self->cursor);
    self->chart = area;
    area_take_left(&self->chart, LABEL);
    if (resident_gauge(model))
        draw_bytes(area_take_top(&area, height), "resident",
                   plot_tally(model, &resident_gauge(model)->tally, run, width), cursor);
    if (model->contents & HAS_LIVE)
        draw_bytes(area_take_top(&area, height), "live", plot_live(model, run, width), cursor);
    if (model->contents & HAS_PAUSES)
        draw_collections(pen_in(area_take_top(&area, 1), 0), model, width);
    draw_axis(pen_in(area_take_top(&area, 1), 0), model, width, cursor);
    self->chart.height = area.y - self->chart.y;
    draw_lines(self, model, area);
}

static double time_of_a_column(const struct memory_page *self) {
    return (double)loader_whole(self->page.desk->loader)->end / MAX(self->chart.width, 1);
}

static bool act(struct page *page, enum action action, const char *text) {
    (void)text;
    struct memory_page *self = (struct memory_page *)page;
    const struct row *row = row_at(self, self->selected);
    int columns = (action == ACTION_RIGHT) - (action == ACTION_LEFT) +
                  LONG_STEP * ((action == ACTION_PAN_RIGHT) - (action == ACTION_PAN_LEFT));
    if (columns != 0)
        move_cursor(self, (double)self->cursor + columns * time_of_a_column(self));
    else if (action == ACTION_HOTTEST)
        move_cursor(self, (double)time_of_peak(loader_whole(page->desk->loader)));
    else if (action == ACTION_ENTER && row)
        page->desk->wanted = (struct subject_ref){row->subject_kind, row->subject};
    else
        return move_selection(&self->selected, action, count_lines(self), self->list.height);
    return true;
}

static void click(struct page *page, struct input input) {
    struct memory_page *self = (struct memory_page *)page;
    int index = self->top + input.y - self->list.y;
    if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN)
        act(page, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN, NULL);
    else if (input.kind == INPUT_PRESS && area_holds(self->chart, input.x, input.y))
        move_cursor(self, (input.x - self->chart.x + 0.99) * time_of_a_column(self));
    else if (input.kind == INPUT_PRESS && index == self->selected)
        act(page, ACTION_ENTER, NULL);
    else if (input.kind == INPUT_PRESS && area_holds(self->list, input.x, input.y))
        self->selected = index;
}

static void free_page(struct page *page) {
    forget(page);
    g_free(page);
}

struct page *memory_page_new(struct desk *desk) {
    static const struct page_kind kind = {CONTEXT_MEMORY, true,   draw,      act,
                                          click,          forget, free_page, has_data};
    struct memory_page *self = g_new(struct memory_page, 1);
    *self = (struct memory_page){.page = {&kind, desk, "memory", .group = GROUP_MEMORY}};
    return &self->page;
}
