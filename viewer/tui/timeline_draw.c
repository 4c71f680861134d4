/* Draws the timeline: the axis, marks, plots, lanes, and the span under the cursor. */
#include <math.h>

#include "viewer/model/attributes.h"
#include "viewer/model/lanes.h"
#include "viewer/model/zoom.h"
#include "viewer/tui/charts.h"
#include "viewer/tui/timeline.h"
#include "viewer/views/rows.h"

enum { LEAST_TICK_COLUMNS = 14, DETAIL_LINES = 4 };

struct drawing {
    struct timeline *timeline;
    const struct model *model;
    struct window shown;
    uint64_t step;
    int label_width;
    int width;
    struct span chosen;
};

/* -1 if it is not on screen. */
static int column_of(const struct drawing *drawing, uint64_t time) {
    return window_holds(drawing->shown, time) ? (int)((time - drawing->shown.from) / drawing->step)
                                              : -1;
}

static struct pen start_line(const struct drawing *drawing, struct area *area, unsigned ink,
                             const char *label) {
    struct pen pen = pen_in(area_take_top(area, 1), 0);
    pen_left(&pen, ink, label, drawing->label_width - 1);
    pen_repeat(&pen, INK_PLAIN, " ", drawing->label_width > 0);
    return pen;
}

static struct pen moved(struct pen pen, int columns) {
    pen.x += columns;
    return pen;
}

/* The least of 1, 2 and 5 times a power of ten that leaves room for a label. */
static uint64_t tick_for(uint64_t step) {
    uint64_t tick = 1;
    for (int i = 0; tick / LEAST_TICK_COLUMNS < step && tick < TRACE_MAX_TIME; i++)
        tick = i % 3 == 1 ? tick / 2 * 5 : tick * 2;
    return tick;
}

static void draw_axis(const struct drawing *drawing, struct area *area) {
    struct window window = loader_window(drawing->timeline->page.desk->loader);
    bool has_window = window.from > 0 || window.to < UINT64_MAX;
    g_autofree char *scale = g_strdup_printf("%s/col", words_for_time(drawing->step).text);
    struct pen labels = start_line(drawing, area, INK_DIM, scale);
    struct pen rule = start_line(drawing, area, INK_HEADING, has_window ? "window" : "");
    for (int column = 0; column < drawing->width; column++) {
        uint64_t left = drawing->shown.from + drawing->step * (uint64_t)column;
        bool inside = has_window && window_overlap(window, left, left + drawing->step) > 0;
        struct pen pen = moved(rule, column);
        pen_write(&pen, inside ? INK_HEADING : INK_DIM, glyph(inside ? GLYPH_RANGE : GLYPH_RULE));
    }
    uint64_t tick = tick_for(drawing->step);
    for (uint64_t time = (drawing->shown.from + tick - 1) / tick * tick; time < drawing->shown.to;
         time += tick) {
        struct words words = words_for_moment(time, tick);
        struct pen pen = moved(labels, column_of(drawing, time));
        pen_right(&pen, INK_DIM, words.text, (int)strlen(words.text));
        pen = moved(rule, column_of(drawing, time));
        if (!has_window || !window_holds(window, time))
            pen_write(&pen, INK_DIM, glyph(GLYPH_TICK));
    }
    rule = moved(rule, MAX(column_of(drawing, drawing->timeline->cursor), 0));
    pen_write(&rule, INK_BOLD, glyph(GLYPH_CURSOR));
}

static void draw_marks(const struct drawing *drawing, struct area *area) {
    struct pen line = start_line(drawing, area, INK_PLAIN, "marks");
    const char **names = g_new0(const char *, (size_t)drawing->width + 1);
    for (guint i = 0; i < drawing->model->marks->len; i++) {
        const struct mark *mark = &g_array_index(drawing->model->marks, struct mark, i);
        if (column_of(drawing, mark->time) >= 0)
            names[column_of(drawing, mark->time)] = mark->name;
    }
    for (int column = drawing->width - 1; column >= 0; column--) {
        if (!names[column])
            continue;
        struct pen pen = moved(line, column);
        pen_printf(&pen, INK_FAIR, "%s%s", glyph(GLYPH_MARK), names[column]);
        line.right = MIN(line.right, line.x + column);
    }
    g_free(names);
}

static const struct cell *cell_of(const struct model *model, struct plot *plot) {
    FOR_EACH_CELL (cell, model, plot->kind)
        if (!plot->cell && strcmp(cell->key.name, plot->name) == 0)
            plot->cell = cell;
    return plot->cell;
}

static void draw_plot(const struct drawing *drawing, struct area *area, struct plot *plot) {
    const struct cell *cell = plot->cell ? plot->cell : cell_of(drawing->model, plot);
    struct pen title = start_line(drawing, area, INK_PLAIN, "");
    struct pen pen = start_line(drawing, area, INK_PLAIN, "");
    double peak = cell ? chart_tally(&pen, INK_ACCENT, drawing->model, &cell->tally, drawing->shown,
                                     drawing->width)
                       : NAN;
    struct words words;
    pen_write(&title, INK_ACCENT, plot->name);
    if (cell && !isnan(peak) && fabs(peak) < 0x1p63)
        pen_printf(&title, INK_DIM, ", up to %s%s%s",
                   cell->tally.combine == TRACE_SUM ? "about " : "",
                   value_words(value_signed(type_of_unit(cell->key.unit), (int64_t)ceil(peak)),
                               STYLE_GROUPED, &words),
                   cell->tally.combine == TRACE_SUM ? " a column" : "");
}

static void draw_plots(const struct drawing *drawing, struct area *area) {
    const struct model *model = drawing->model;
    for (guint i = 0; i < model->tiers->len && area->height > DETAIL_LINES + 8; i++) {
        const struct tier *tier = model->tiers->pdata[i];
        if (tier_weight(model, tier)->value == 0 || trace_wait_name(tier->kind))
            continue;
        struct pen pen = start_line(drawing, area, INK_PLAIN, tier->name);
        chart_tier(&pen, model, tier, drawing->shown, drawing->width);
    }
    if (model->contents & HAS_HITS) {
        struct pen pen = start_line(drawing, area, INK_PLAIN, "typerate");
        chart_typerate(&pen, model, model->all_hits, drawing->shown, drawing->width);
    }
    if (model->contents & HAS_EXITS) {
        struct pen pen = start_line(drawing, area, INK_PLAIN, "exits");
        chart_tally(&pen, INK_BAD, model, &model->all_exits, drawing->shown, drawing->width);
    }
    for (guint i = 0; i < drawing->timeline->plots->len && area->height > DETAIL_LINES + 4; i++)
        draw_plot(drawing, area, &g_array_index(drawing->timeline->plots, struct plot, i));
}

static void draw_lane(const struct drawing *drawing, struct area *area, int index,
                      const struct slot *slots) {
    const struct timeline *timeline = drawing->timeline;
    const struct lane_ref *lane = &g_array_index(timeline->lanes, struct lane_ref, index);
    bool selected = index == timeline->selected;
    g_autofree char *label = lane->depth == 0 || index == timeline->top
                                 ? track_label(drawing->model, lane->track)
                                 : g_strdup_printf("  %u", lane->depth);
    struct pen pen = start_line(drawing, area,
                                selected          ? INK_REVERSE
                                : lane->depth > 0 ? INK_DIM
                                                  : INK_PLAIN,
                                label);
    int column = column_of(drawing, timeline->cursor);
    struct pen cursor = moved(pen, column);
    chart_lane(&pen, slots, drawing->step, drawing->width, selected ? &drawing->chosen : NULL);
    if (column >= 0 && !slots[column].phase)
        pen_write(&cursor, selected ? INK_BOLD : INK_DIM, selected ? "+" : ":");
}

/* Leaves the longest span of each column of the selected lane in `longest`. */
static void draw_lanes(const struct drawing *drawing, struct area area, double *longest) {
    struct timeline *timeline = drawing->timeline;
    int end = MIN(timeline->top + area.height, (int)timeline->lanes->len);
    for (int first = timeline->top, count = 0; first < end; first += count) {
        const struct lane_ref *lane = &g_array_index(timeline->lanes, struct lane_ref, first);
        count = MIN((int)(lane->track->lanes->len - lane->depth), end - first);
        g_autofree struct slot *slots = g_new(struct slot, (size_t)count * (size_t)drawing->width);
        zoom_paint(drawing->model, lane->track,
                   &(struct canvas){drawing->shown.from, drawing->step, drawing->width, lane->depth,
                                    (uint32_t)count, slots});
        for (int i = 0; i < count; i++) {
            const struct slot *row = slots + (size_t)i * (size_t)drawing->width;
            draw_lane(drawing, &area, first + i, row);
            for (int x = 0; first + i == timeline->selected && x < drawing->width; x++)
                longest[x] = row[x].phase ? (double)row[x].longest : NAN;
        }
    }
}

static void draw_details(const struct drawing *drawing, struct area area) {
    const struct timeline *timeline = drawing->timeline;
    const struct span *span = &drawing->chosen;
    const struct mark *mark = timeline_mark(timeline);
    g_autofree char *title =
        g_strdup_printf("At %s%s%s", words_for_moment(timeline->cursor, drawing->step).text,
                        mark ? ", mark " : "", mark ? mark->name : "");
    struct pen pen = pen_in(area_take_top(&area, 1), 0);
    pen_heading(&pen, title);
    if (!span->phase) {
        area_write_wrapped(&area, INK_DIM,
                           "No span here. / finds a phase, and n steps to its next span.", 1);
        return;
    }
    const struct lane *lane = span->track->lanes->pdata[span->depth];
    g_autofree char *thread = track_label(drawing->model, span->track);
    pen = pen_in(area_take_top(&area, 1), 0);
    pen_left(&pen, ink_for_phase(span->phase->index) | INK_BOLD, span->phase->name,
             MIN(text_columns(span->phase->name), area.width / 2));
    pen_printf(&pen, INK_BOLD, "  %s%s", words_for_time(span->end - span->start).text,
               lane->open.count > 0 && lane->open.start == span->start ? " so far" : "");
    pen_printf(&pen, INK_PLAIN, "  from %s  in %s",
               words_for_moment(span->start, (span->end - span->start) / 100).text, thread);
    GArray *attributes = zoom_attributes(span);
    g_autoptr(GString) text = g_string_new(NULL);
    attributes_describe(text, attributes);
    attributes_drop(attributes);
    area_write_wrapped(&area, INK_PLAIN, text->str, area.height);
}

void timeline_draw(struct page *page, struct area area) {
    struct timeline *timeline = (struct timeline *)page;
    timeline_prepare(timeline);
    int detail_lines = area.height > 10 ? DETAIL_LINES : 0;
    timeline->chart = area;
    int label_width =
        area_take_left(&timeline->chart, area.width >= 140 ? 24 : MIN(13, area.width / 3)).width;
    if (timeline->chart.width <= 0)
        return;
    uint64_t step = timeline_step(timeline);
    struct drawing drawing = {
        timeline,
        timeline_model(timeline),
        {timeline->from, timeline->from + step * (uint64_t)timeline->chart.width},
        step,
        label_width,
        timeline->chart.width,
        timeline_span(timeline)};
    draw_axis(&drawing, &area);
    if (drawing.model->marks->len > 0)
        draw_marks(&drawing, &area);
    draw_plots(&drawing, &area);
    int lanes = (int)timeline->lanes->len;
    timeline->lanes_area = area_take_top(&area, MIN(lanes, MAX(area.height - detail_lines - 1, 1)));
    timeline->chart.height = area.y + 1 - timeline->chart.y;
    struct area spikes = area_take_top(&area, lanes > 0);
    keep_in_sight(&timeline->top, timeline->selected, lanes, timeline->lanes_area.height);
    double *longest = g_new0(double, drawing.width);
    draw_lanes(&drawing, timeline->lanes_area, longest);
    struct pen pen = start_line(&drawing, &spikes, INK_DIM, "longest");
    chart_values(&pen, INK_ACCENT, longest, drawing.width);
    g_free(longest);
    draw_details(&drawing, area);
}
