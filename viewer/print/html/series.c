/* A trace has amounts and levels only at its flushes. An amount is spread over the time since the
 * flush before. A level is drawn at the flush that read it, and a line joins it to the flush
 * before, at which it still had its last value. */
#include "viewer/print/html/series.h"

#include <math.h>

#include "viewer/base/order.h"
#include "viewer/model/live.h"
#include "viewer/model/pause_log.h"
#include "viewer/views/rows.h"

enum { MOST_GAUGES = 4 };

struct charts {
    const struct model *model;
    struct window window;
    double step; /* in nanoseconds */
    GPtrArray *all;
};

/* One layer of a chart of amounts. */
struct amounts {
    const char *name;
    const char *class;
    double by_step[STEPS];
    uint64_t resolution; /* the usual time between its flushes */
};

struct value chart_value(const struct chart *chart, double height) {
    return chart->type == VALUE_PERCENT ? value_percent(height)
                                        : value_of(chart->type, count_of_real(height));
}

struct words chart_moment(struct window window, uint64_t time) {
    return words_for_moment(time, (window.to - window.from) / STEPS);
}

static void free_chart(gpointer data) {
    struct chart *chart = data;
    for (size_t i = 0; i < chart->layer_count; i++)
        g_array_unref(chart->layers[i].corners);
    for (int step = 0; step < STEPS; step++)
        g_free(chart->readings[step].words);
    g_free(chart->note);
    g_free(chart);
}

static struct chart *add_chart(struct charts *charts, const char *title, enum value_type type) {
    struct chart *chart = g_new(struct chart, 1);
    *chart = (struct chart){title, type};
    g_ptr_array_add(charts->all, chart);
    return chart;
}

static void add_layer(struct chart *chart, const char *name, const char *class) {
    chart->layers[chart->layer_count++] =
        (struct layer){name, class, g_array_new(FALSE, FALSE, sizeof(struct corner))};
}

/* To the last layer. */
static void add_corner(struct chart *chart, double step, double height) {
    g_array_append_vals(chart->layers[chart->layer_count - 1].corners,
                        &(struct corner){step, height}, 1);
}

/* Takes the words. */
static void set_reading(struct chart *chart, int step, double height, uint64_t time, char *words) {
    chart->readings[step].words = words;
    chart->readings[step].time = time;
    if (height > chart->highest) {
        chart->highest = height;
        chart->highest_step = step;
    }
}

static double step_of(const struct charts *charts, uint64_t time) {
    return CLAMP(((double)time - (double)charts->window.from) / charts->step, 0, STEPS);
}

static uint64_t start_of(const struct charts *charts, int step) {
    return charts->window.from + (uint64_t)(step * charts->step);
}

static char *describe_step(const struct charts *charts, int step, const char *what) {
    return g_strdup_printf("%s from %s to %s", what,
                           chart_moment(charts->window, start_of(charts, step)).text,
                           chart_moment(charts->window, start_of(charts, step + 1)).text);
}

static int by_value(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct point *)left)->value, ((const struct point *)right)->value);
}

/* The median time from the flush before each of the points. */
static uint64_t resolution_of(const struct charts *charts, const GArray *points) {
    g_autoptr(GArray) gaps = g_array_copy((GArray *)points);
    for (guint i = 0; i < gaps->len; i++) {
        struct point *gap = &g_array_index(gaps, struct point, i);
        struct window stretch = history_stretch(charts->model->history, *gap);
        gap->value = stretch.to - stretch.from;
    }
    g_array_sort(gaps, by_value);
    return gaps->len > 0 ? g_array_index(gaps, struct point, gaps->len / 2).value : 0;
}

static void add_tally(const struct charts *charts, struct amounts *amounts,
                      const struct tally *tally) {
    g_autoptr(GArray) points = history_points(charts->model->history, tally);
    uint64_t resolution = resolution_of(charts, points);
    history_plot(charts->model->history, tally, charts->window, amounts->by_step, STEPS);
    amounts->resolution = MAX(amounts->resolution, resolution);
}

/* Stacks the layers. Time is shown as a percentage of the clock's, and counts by the second. */
static void add_rates(struct charts *charts, const char *title, enum value_type type,
                      const struct amounts *layers, size_t count) {
    if (count == 0)
        return;
    struct chart *chart = add_chart(charts, title, type);
    double scale = (type == VALUE_PERCENT ? 100 : 1e9) / charts->step;
    double heights[STEPS] = {0};
    uint64_t resolution = (uint64_t)charts->step;
    for (const struct amounts *layer = layers; layer < layers + count; layer++) {
        add_layer(chart, layer->name, layer->class);
        resolution = MAX(resolution, layer->resolution);
        for (int step = 0; step < STEPS; step++) {
            heights[step] += scale * layer->by_step[step];
            add_corner(chart, step, heights[step]);
            add_corner(chart, step + 1, heights[step]);
        }
    }
    chart->note = g_strdup_printf("Averaged over about %s.", words_for_time(resolution).text);
    for (int step = 0; step < STEPS; step++) {
        struct words buffer;
        g_autofree char *sum = describe_step(
            charts, step, value_words(chart_value(chart, heights[step]), STYLE_GROUPED, &buffer));
        GString *words = g_string_new(sum);
        for (const struct amounts *layer = layers; layer < layers + count; layer++)
            if (layer->name && layer->by_step[step] > 0)
                g_string_append_printf(words, ", %s %s", layer->name,
                                       value_words(chart_value(chart, scale * layer->by_step[step]),
                                                   STYLE_GROUPED, &buffer));
        set_reading(chart, step, heights[step], start_of(charts, step),
                    g_string_free(words, FALSE));
    }
}

static void add_tiers(struct charts *charts, const char *title, uint32_t first_kind,
                      uint32_t end_kind) {
    const struct model *model = charts->model;
    struct amounts layers[TRACE_TIER_KINDS] = {0};
    size_t count = 0;
    for (uint32_t kind = first_kind; kind < end_kind; kind++) {
        for (guint i = 0; i < model->tiers->len; i++) {
            const struct tier *tier = model->tiers->pdata[i];
            if (tier->kind != kind || tier_weight(model, tier)->value == 0)
                continue;
            layers[count].name = layers[count].class = tier_kind_name(kind);
            add_tally(charts, &layers[count], tier_weight(model, tier));
        }
        count += layers[count].name != NULL;
    }
    add_rates(charts, title, model->contents & HAS_SAMPLED_TIME ? VALUE_PERCENT : VALUE_COUNT,
              layers, count);
}

static void add_hits(struct charts *charts) {
    struct amounts layers[] = {{"slow", "slow"}, {"fast", "compiled"}};
    add_tally(charts, &layers[0], &charts->model->all_hits[TALLY_SLOW]);
    add_tally(charts, &layers[1], &charts->model->all_hits[TALLY_FAST]);
    add_rates(charts, "Hits a second", VALUE_COUNT, layers, G_N_ELEMENTS(layers));
}

static void add_exits(struct charts *charts) {
    struct amounts exits = {.class = "slow"};
    add_tally(charts, &exits, &charts->model->all_exits);
    add_rates(charts, "Exits a second", VALUE_COUNT, &exits, 1);
}

struct longest_pauses {
    const struct charts *charts;
    struct pause_facts by_step[STEPS];
};

static void take_pause(const struct pause_facts *pause, void *context) {
    struct longest_pauses *pauses = context;
    struct pause_facts *longest =
        &pauses->by_step[(int)fmin(step_of(pauses->charts, pause->start), STEPS - 1)];
    if (pause->counts && pause_length(pause) > longest->end - longest->start)
        *longest = *pause;
}

static void add_pauses(struct charts *charts) {
    const double half_width = 0.2;
    struct longest_pauses pauses = {charts};
    struct chart *chart = add_chart(charts, "GC pauses", VALUE_TIME);
    chart->is_of_memory = true;
    chart->note = g_strdup_printf("Each bar is the longest pause that began in %s.",
                                  words_for_time((uint64_t)charts->step).text);
    pauses_visit(charts->model, take_pause, &pauses);
    add_layer(chart, NULL, "gc");
    for (int step = 0; step < STEPS; step++) {
        const struct pause_facts *pause = &pauses.by_step[step];
        uint64_t length = pause->end - pause->start;
        if (length == 0) {
            set_reading(chart, step, 0, 0, describe_step(charts, step, "none"));
            continue;
        }
        double middle = CLAMP(step_of(charts, pause->start), half_width, STEPS - half_width);
        add_corner(chart, middle - half_width, 0);
        add_corner(chart, middle - half_width, (double)length);
        add_corner(chart, middle + half_width, (double)length);
        add_corner(chart, middle + half_width, 0);
        set_reading(chart, step, (double)length, pause->start,
                    g_strdup_printf("%s at %s%s%s", words_for_time(length).text,
                                    chart_moment(charts->window, pause->start).text,
                                    pause->reason ? ", for " : "",
                                    pause->reason ? pause->reason : ""));
    }
}

static void add_point(const struct charts *charts, struct chart *chart, struct point point) {
    add_corner(chart, step_of(charts, point.time), (double)point.value);
}

/* Of each step's points, the line goes through the highest and the last. */
static struct chart *add_level(struct charts *charts, const char *title, enum value_type type,
                               GArray *levels) {
    struct chart *chart = add_chart(charts, title, type);
    struct point *points = (struct point *)(void *)levels->data;
    for (guint i = 0; i < levels->len; i++) /* a history rounds times down */
        points[i].time =
            MAX(history_stretch(charts->model->history, points[i]).to, charts->window.from);
    uint64_t end = model_extent(charts->model).to;
    const struct point *last = NULL;
    add_layer(chart, NULL, "level");
    for (guint next = 0, step = 0; step < STEPS; step++) {
        const struct point *highest = NULL;
        for (; next < levels->len && fmin(step_of(charts, points[next].time), STEPS - 1) < step + 1;
             last = &points[next++]) {
            uint64_t before = history_stretch(charts->model->history, points[next]).from;
            if (last && !highest && before > last->time)
                add_point(charts, chart, (struct point){before, last->value});
            highest = highest && highest->value >= points[next].value ? highest : &points[next];
        }
        if (highest)
            add_point(charts, chart, *highest);
        if (highest && last != highest)
            add_point(charts, chart, *last);
        const struct point *read = highest                             ? highest
                                   : start_of(charts, (int)step) > end ? NULL
                                                                       : last;
        struct words buffer;
        if (read)
            set_reading(
                chart, (int)step, (double)read->value, read->time,
                g_strdup_printf(
                    "%s %s %s", value_words(value_of(type, read->value), STYLE_GROUPED, &buffer),
                    highest ? "at" : "since", chart_moment(charts->window, read->time).text));
        else
            set_reading(chart, (int)step, 0, 0, describe_step(charts, (int)step, "no reading"));
    }
    if (last)
        add_point(charts, chart, (struct point){end, last->value});
    chart->note = g_strdup_printf("Read about every %s; a change in between is not seen.",
                                  words_for_time(resolution_of(charts, levels)).text);
    return chart;
}

/* A gauge that never moves tells nothing, unless it is of memory. */
static void add_gauges(struct charts *charts) {
    size_t counts[2] = {0};
    FOR_EACH_CELL (cell, charts->model, TRACE_CELL_GAUGE) {
        bool is_of_memory = g_str_has_prefix(cell->key.name, "memory/");
        if (!cell->has_range || (cell->lowest == cell->highest && !is_of_memory) ||
            cell->lowest < 0 || counts[is_of_memory]++ >= MOST_GAUGES)
            continue;
        g_autoptr(GArray) points = history_points(charts->model->history, &cell->tally);
        add_level(charts, cell->key.name + (is_of_memory ? strlen("memory/") : 0),
                  type_of_unit(cell->key.unit), points)
            ->is_of_memory = is_of_memory;
    }
}

static void add_live(struct charts *charts) {
    g_autoptr(GArray) levels = live_levels(charts->model, &charts->model->all_live);
    struct chart *chart = add_level(charts, "Live, from samples", VALUE_BYTES, levels);
    chart->is_of_memory = chart->is_of_live_bytes = true;
}

GPtrArray *charts_of(const struct model *model, struct window window) {
    struct charts charts = {model, window, (double)(window.to - window.from) / STEPS,
                            g_ptr_array_new_with_free_func(free_chart)};
    if (window.to == window.from)
        return charts.all;
    add_tiers(&charts,
              model->contents & HAS_SAMPLED_TIME ? "CPU time by kind of tier" : "Samples a second",
              0, TRACE_FIRST_WAIT);
    add_tiers(&charts, "Waiting in all threads, idle ones too", TRACE_FIRST_WAIT, TRACE_TIER_KINDS);
    if (model->contents & HAS_HITS)
        add_hits(&charts);
    if (model->contents & HAS_EXITS)
        add_exits(&charts);
    add_gauges(&charts);
    if (model->contents & HAS_LIVE)
        add_live(&charts);
    if (model->contents & HAS_PAUSES)
        add_pauses(&charts);
    return charts.all;
}
