/* Charts over time, as SVG that stretches to the page's width. In a comparison, the two runs share
 * both axes. */
#include <math.h>

#include "viewer/model/history.h"
#include "viewer/model/pause_log.h"
#include "viewer/model/samples.h"
#include "viewer/print/html.h"

enum { STEPS = 100, HEIGHT = 100, MOST_LAYERS = 8, MOST_GAUGES = 4, MOST_MARKS = 20 };

/* Its layers are stacked. Amounts are per second, and levels are as they were read. */
struct chart {
    const char *title;
    enum value_type type; /* of its scale; VALUE_PERCENT is time, as a share of one processor */
    bool is_level;
    size_t count;
    struct layer {
        const char *name; /* NULL if it is the only one */
        const char *class;
        double values[STEPS];
    } layers[MOST_LAYERS];
};

struct run {
    const struct model *model;
    struct window window;
    GArray *charts;
};

static struct chart *add_chart(struct run *run, const char *title, enum value_type type) {
    g_array_set_size(run->charts, run->charts->len + 1);
    struct chart *chart = &g_array_index(run->charts, struct chart, run->charts->len - 1);
    chart->title = title;
    chart->type = type;
    return chart;
}

static double *add_layer(struct chart *chart, const char *name, const char *class) {
    struct layer *layer = &chart->layers[chart->count++];
    *layer = (struct layer){.name = name, .class = class};
    return layer->values;
}

static void plot(const struct run *run, const struct tally *tally, double *values) {
    history_plot(run->model->history, tally, run->window, values, STEPS);
}

static void add_tiers(struct run *run) {
    const struct model *model = run->model;
    bool has_time = model->contents & HAS_SAMPLED_TIME;
    struct chart *chart = add_chart(run, has_time ? "CPU time by kind of tier" : "Samples a second",
                                    has_time ? VALUE_PERCENT : VALUE_COUNT);
    for (uint32_t kind = 0; kind < TRACE_TIER_KINDS; kind++) {
        double *values = NULL;
        for (guint i = 0; i < model->tiers->len; i++) {
            const struct tier *tier = model->tiers->pdata[i];
            if (tier->kind != kind || tier_weight(model, tier)->value == 0)
                continue;
            values = values ? values : add_layer(chart, tier_kind_name(kind), tier_kind_name(kind));
            plot(run, tier_weight(model, tier), values);
        }
    }
}

static void add_hits(struct run *run) {
    struct chart *chart = add_chart(run, "Hits a second", VALUE_COUNT);
    plot(run, &run->model->all_hits[TALLY_SLOW], add_layer(chart, "slow", "slow"));
    plot(run, &run->model->all_hits[TALLY_FAST], add_layer(chart, "fast", "compiled"));
}

/* Into the run's last chart. */
static void add_pause(const struct pause_facts *pause, void *context) {
    const struct run *run = context;
    double *values = g_array_index(run->charts, struct chart, run->charts->len - 1).layers->values;
    double from = fmax((double)pause->start - (double)run->window.from, 0);
    int step = (int)fmin(from * STEPS / (double)(run->window.to - run->window.from), STEPS - 1);
    if (pause->counts)
        values[step] = fmax(values[step], (double)(pause->end - pause->start));
}

static void add_pauses(struct run *run) {
    struct chart *chart = add_chart(run, "Longest GC pause", VALUE_TIME);
    chart->is_level = true;
    add_layer(chart, NULL, "gc");
    pauses_visit(run->model, add_pause, run);
}

/* A gauge keeps its level between readings. Those that never move tell nothing. */
static void add_gauges(struct run *run) {
    size_t count = 0;
    FOR_EACH_CELL (cell, run->model, TRACE_CELL_GAUGE) {
        if (!cell->has_range || cell->lowest == cell->highest || cell->lowest < 0 ||
            count++ >= MOST_GAUGES)
            continue;
        struct chart *chart = add_chart(run, cell->key.name,
                                        cell->key.unit == TRACE_UNIT_BYTES         ? VALUE_BYTES
                                        : cell->key.unit == TRACE_UNIT_NANOSECONDS ? VALUE_TIME
                                                                                   : VALUE_COUNT);
        double *values = add_layer(chart, NULL, "native");
        chart->is_level = true;
        for (int step = 0; step < STEPS; step++)
            values[step] = NAN;
        plot(run, &cell->tally, values);
        double last = (double)(model_extent(run->model).to - run->window.from) * STEPS /
                      (double)(run->window.to - run->window.from);
        for (int step = 0; step < STEPS; step++)
            if (isnan(values[step]))
                values[step] = step > 0 && step < last ? values[step - 1] : 0;
    }
}

static struct run chart_run(const struct model *model, uint64_t length) {
    uint64_t from = model_extent(model).from;
    struct run run = {model,
                      {from, saturating_add(from, length)},
                      g_array_new(FALSE, TRUE, sizeof(struct chart))};
    if (model->contents & HAS_SAMPLES && model->tiers->len > 0)
        add_tiers(&run);
    if (model->contents & HAS_HITS)
        add_hits(&run);
    if (model->contents & HAS_EXITS)
        plot(&run, &model->all_exits,
             add_layer(add_chart(&run, "Exits a second", VALUE_COUNT), NULL, "slow"));
    if (model->contents & HAS_PAUSES)
        add_pauses(&run);
    add_gauges(&run);
    return run;
}

static uint64_t length_of(const struct model *model) {
    return model ? model_extent(model).to - model_extent(model).from : 0;
}

bool html_has_charts(const struct model *model) {
    if (length_of(model) == 0)
        return false;
    g_autoptr(GArray) charts = chart_run(model, length_of(model)).charts;
    return charts->len > 0;
}

/* Of the stack of the first `count` layers. */
static double height_at(const struct chart *chart, size_t count, int step) {
    double height = 0;
    for (size_t i = 0; i < count; i++)
        height += fmax(chart->layers[i].values[step], 0);
    return height;
}

static double highest_of(const struct chart *chart) {
    double highest = 0;
    for (int step = 0; chart && step < STEPS; step++)
        highest = fmax(highest, height_at(chart, chart->count, step));
    return highest;
}

static struct value scale_of(const struct chart *chart, double highest, uint64_t length) {
    double step = (double)length / STEPS;
    if (chart->type == VALUE_PERCENT)
        return value_percent(100 * highest / step);
    double top = chart->is_level ? highest : highest * 1e9 / step;
    return value_of(chart->type, (uint64_t)fmin(round(top), 1.8e19));
}

static void draw_marks(struct html *html, const struct run *run) {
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

/* Each layer is drawn from the floor, the tallest first, so that lower ones cover it. */
static void draw_chart(struct html *html, const struct run *run, const struct chart *chart,
                       double highest, const char *role) {
    uint64_t length = run->window.to - run->window.from;
    html_markup(html, "\n<figure><figcaption><b>");
    html_text(html, chart->title);
    html_markup(html, "%s</b>", role);
    for (size_t i = 0; i < chart->count && chart->layers[i].name; i++)
        html_markup(html, " <span class=\"key %s\">%s</span>", chart->layers[i].class,
                    chart->layers[i].name);
    html_markup(html, "</figcaption>");
    html_element(html, "small", scale_of(chart, highest, length));
    html_markup(html, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=none>", STEPS, HEIGHT);
    for (size_t count = chart->count; count > 0 && highest > 0; count--) {
        html_markup(html, "<path class=%s d=\"M0 %d", chart->layers[count - 1].class, HEIGHT);
        for (int step = 0; step < STEPS; step++)
            html_markup(html, "V%.1fh1", HEIGHT * (1 - height_at(chart, count, step) / highest));
        html_markup(html, "V%dz\"/>", HEIGHT);
    }
    draw_marks(html, run);
    html_markup(html, "</svg><div class=axis><small>%s</small><small>%s</small></div></figure>",
                words_for_time(run->window.from).text, words_for_time(run->window.to).text);
}

static const struct chart *chart_titled(const struct run *run, const char *title) {
    for (guint i = 0; run->charts && i < run->charts->len; i++)
        if (strcmp(g_array_index(run->charts, struct chart, i).title, title) == 0)
            return &g_array_index(run->charts, struct chart, i);
    return NULL;
}

void html_draw_charts(struct html *html, const struct model *model, const struct model *baseline) {
    uint64_t length = MAX(length_of(model), length_of(baseline));
    struct run new = chart_run(model, length);
    struct run old = baseline ? chart_run(baseline, length) : (struct run){0};
    html_markup(html, "<div class=charts>");
    for (guint i = 0; i < new.charts->len; i++) {
        const struct chart *chart = &g_array_index(new.charts, struct chart, i);
        const struct chart *twin = chart_titled(&old, chart->title);
        twin = twin && twin->type == chart->type ? twin : NULL;
        double highest = fmax(highest_of(chart), highest_of(twin));
        if (twin)
            draw_chart(html, &old, twin, highest, ", old");
        draw_chart(html, &new, chart, highest, baseline ? ", new" : "");
    }
    html_markup(html, "</div>");
    g_array_unref(new.charts);
    g_clear_pointer(&old.charts, g_array_unref);
}
