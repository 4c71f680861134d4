/* Draws charts over time, as SVG that stretches to the page's width, with its scales in HTML around
 * it. Each is a slider over its steps, and holds the words for each. In a comparison, the two runs
 * share both axes. */
#include <math.h>

#include "viewer/base/text.h"
#include "viewer/print/html/parts.h"
#include "viewer/print/html/series.h"
#include "viewer/views/live_lines.h"

enum { HEIGHT = 100, MOST_MARKS = 20, TIME_LABELS = 5, WIDEST_READING = 160, MOST_LIVE_LINES = 6 };

struct charted_run {
    const struct model *model;
    struct window window;
    const char *role; /* follows each title */
    GPtrArray *charts;
};

static uint64_t length_of(const struct model *model) {
    return model ? model_extent(model).to - model_extent(model).from : 0;
}

static struct charted_run chart_run(const struct html *html, const struct model *model) {
    if (!model)
        return (struct charted_run){.charts = g_ptr_array_new()};
    uint64_t from = model_extent(model).from;
    uint64_t length = MAX(length_of(html->model), length_of(html->baseline));
    struct window window = {from, saturating_add(from, length)};
    const char *role = !html->baseline ? "" : model == html->baseline ? ", old" : ", new";
    return (struct charted_run){model, window, role, charts_of(model, window)};
}

static void draw_marks(struct html *html, const struct charted_run *run) {
    for (guint i = 0; i < MIN(run->model->marks->len, MOST_MARKS); i++) {
        const struct mark *mark = &g_array_index(run->model->marks, struct mark, i);
        if (mark->time < run->window.from || mark->time > run->window.to)
            continue;
        html_markup(html, "<path class=mark d=\"M%.2f 0V%d\">",
                    (double)(mark->time - run->window.from) * STEPS /
                        (double)(run->window.to - run->window.from),
                    HEIGHT);
        html_element(html, "title", value_text(mark->name));
        html_markup(html, "</path>");
    }
}

static void draw_layer(struct html *html, const struct layer *layer, double top) {
    for (guint i = 0; i < layer->corners->len; i++) {
        struct corner corner = g_array_index(layer->corners, struct corner, i);
        if (i == 0)
            html_markup(html, "<path class=%s d=\"M%.4g %d", layer->class, corner.step, HEIGHT);
        html_markup(html, " %.4g %.3g", corner.step, HEIGHT * (1 - corner.height / top));
    }
    if (layer->corners->len > 0)
        html_markup(html, "V%dz\"/>", HEIGHT);
}

static void append_reading(struct html *html, const struct chart *chart, int step) {
    g_autoptr(GString) fitted = g_string_new(NULL);
    text_append_fitted(fitted, chart->readings[step].words, WIDEST_READING, TEXT_UTF8);
    html_text(html, fitted->str);
}

/* The readings are parted by line breaks, which html_text never writes. */
static void draw_plot(struct html *html, const struct charted_run *run, const struct chart *chart,
                      double top) {
    html_markup(html, "<div class=plot role=slider tabindex=0 aria-label=\"");
    html_text(html, chart->title);
    html_markup(html, "%s\" aria-valuemin=0 aria-valuemax=%d aria-valuenow=%d data-readings=\"",
                run->role, STEPS - 1, chart->highest_step);
    for (int step = 0; step < STEPS; step++) {
        html_markup(html, "%s", step > 0 ? "\n" : "");
        append_reading(html, chart, step);
    }
    html_markup(html, "\"%s><svg viewBox=\"0 0 %d %d\" preserveAspectRatio=none aria-hidden=true>",
                chart->is_of_live_bytes ? " data-leads" : "", STEPS, HEIGHT);
    for (size_t i = chart->layer_count; top > 0 && i-- > 0;)
        draw_layer(html, &chart->layers[i], top);
    draw_marks(html, run);
    html_markup(html, "</svg></div>");
}

static void draw_chart(struct html *html, const struct charted_run *run, const struct chart *chart,
                       double top) {
    html_markup(html, "\n<figure><figcaption><b>");
    html_text(html, chart->title);
    html_markup(html, "%s</b>", run->role);
    for (size_t i = 0; i < chart->layer_count && chart->layers[i].name; i++)
        html_markup(html, " <span class=\"key %s\">%s</span>", chart->layers[i].class,
                    chart->layers[i].name);
    html_markup(html, "</figcaption><div class=chart><div class=heights>");
    for (int halves = 2; halves >= 0; halves--)
        html_element(html, "span", chart_value(chart, top * halves / 2));
    html_markup(html, "</div>");
    draw_plot(html, run, chart, top);
    html_markup(html, "<div class=times>");
    uint64_t gap = (run->window.to - run->window.from) / (TIME_LABELS - 1);
    for (uint64_t i = 0; i < TIME_LABELS; i++)
        html_markup(html, "<span>%s</span>",
                    words_for_moment(run->window.from + i * gap, gap / 5).text);
    html_markup(html, "</div></div><p class=reading aria-hidden=true></p><p class=note>Highest: ");
    append_reading(html, chart, chart->highest_step);
    html_markup(html, ". %s</p></figure>", chart->note);
}

static const struct chart *twin_in(const struct charted_run *run, const struct chart *chart) {
    for (guint i = 0; i < run->charts->len; i++) {
        const struct chart *other = run->charts->pdata[i];
        if (strcmp(other->title, chart->title) == 0 && other->type == chart->type)
            return other;
    }
    return NULL;
}

/* Draws either the charts of memory or the others, and returns that of live bytes if it is among
 * them. */
static const struct chart *draw_charts(struct html *html, const struct charted_run *old,
                                       const struct charted_run *new, bool of_memory) {
    const struct chart *live = NULL;
    size_t count = 0;
    for (guint i = 0; i < new->charts->len; i++) {
        const struct chart *chart = new->charts->pdata[i];
        const struct chart *twin = twin_in(old, chart);
        double top = fmax(chart->highest, twin ? twin->highest : 0);
        if (chart->is_of_memory != of_memory)
            continue;
        if (count++ == 0)
            html_markup(html, "<div class=\"charts%s%s\">", of_memory ? " linked" : "",
                        html->baseline || !of_memory ? " paired" : "");
        if (twin)
            draw_chart(html, old, twin, top);
        else if (html->baseline)
            html_markup(html, "<div></div>");
        draw_chart(html, new, chart, top);
        live = chart->is_of_live_bytes ? chart : live;
    }
    html_markup(html, "%s", count > 0 ? "</div>" : "");
    return live;
}

/* A table for each run of steps that have the same moment. The script shows one. */
static void draw_moments(struct html *html, const struct charted_run *run,
                         const struct chart *live) {
    uint64_t peak = live->readings[live->highest_step].time;
    html_markup(html, "<p class=note>Click a chart, or use the arrow keys on it, to see what was "
                      "live at that moment.</p>");
    for (int step = 0; step < STEPS; step++) {
        uint64_t time = live->readings[step].time;
        if (step > 0 && time == live->readings[step - 1].time)
            continue;
        struct table *table = live_lines_at(run->model, time, MOST_LIVE_LINES, &html->options.view);
        struct html part = html_part_of_room(html, (size_t)(STEPS - step));
        part.options.view.lens.measure = MEASURE_LIVE;
        html_markup(html, "\n<div class=moment data-step=%d%s><h3>Live at %s%s</h3>", step,
                    time == peak ? "" : " hidden", chart_moment(run->window, time).text,
                    html->baseline ? ", in the new run" : "");
        if (table->root->first_child)
            html_draw_table(&part, table);
        else
            html_markup(html, "<p>Nothing that was sampled.</p>");
        html_markup(html, "</div>");
        table_free(table);
    }
}

static void draw_runs(struct html *html, bool of_memory) {
    struct charted_run old = chart_run(html, html->baseline);
    struct charted_run new = chart_run(html, html->model);
    const struct chart *live = draw_charts(html, &old, &new, of_memory);
    if (live)
        draw_moments(html, &new, live);
    g_ptr_array_unref(old.charts);
    g_ptr_array_unref(new.charts);
}

void html_draw_memory(struct html *html, const struct table *table) {
    (void)table;
    draw_runs(html, true);
}

void html_draw_charts(struct html *html, const struct table *table) {
    (void)table;
    draw_runs(html, false);
}
