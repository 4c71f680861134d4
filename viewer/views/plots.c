#include "viewer/views/plots.h"

#include <math.h>

#include "viewer/model/code.h"
#include "viewer/model/live.h"
#include "viewer/model/samples.h"

static double *new_columns(int width) {
    double *columns = g_new(double, MAX(width, 1));
    for (int i = 0; i < width; i++)
        columns[i] = NAN;
    return columns;
}

double *plot_tally(const struct model *model, const struct tally *tally, struct window window,
                   int width) {
    double *values = new_columns(width);
    history_plot(model->history, tally, window, values, width);
    return values;
}

/* Frees `whole`. */
static double *divide(double *part, double *whole, int width) {
    for (int i = 0; i < width; i++)
        part[i] = whole[i] > 0 ? fmax(part[i], 0) / whole[i] : NAN;
    g_free(whole);
    return part;
}

double *plot_typerate(const struct model *model, const struct tally *hits, struct window window,
                      int width) {
    double *all = plot_tally(model, &hits[TALLY_FAST], window, width);
    history_plot(model->history, &hits[TALLY_SLOW], window, all, width);
    return divide(plot_tally(model, &hits[TALLY_FAST], window, width), all, width);
}

double *plot_exits(const struct model *model, const struct site *site, struct window window,
                   int width) {
    double *exits = new_columns(width);
    for (const struct cell *cell = site->cells; cell; cell = cell->next)
        if (cell_feeds(cell, TRACE_TOPIC_EXITS))
            history_plot(model->history, &cell->tally, window, exits, width);
    return exits;
}

double *plot_live(const struct model *model, struct window window, int width) {
    g_autoptr(GArray) levels = live_levels(model, &model->all_live);
    double *bytes = new_columns(width);
    double step = (double)(window.to - window.from) / width;
    for (int i = 0; i < width; i++)
        bytes[i] = (double)live_level_at(levels, window.from + (uint64_t)(step * i));
    for (guint i = 0; i < levels->len && width > 0; i++) {
        struct point point = g_array_index(levels, struct point, i);
        double *column = &bytes[plot_column_of(window, width, point.time)];
        if (point.time >= window.from && point.time <= window.to)
            *column = fmax(*column, (double)point.value);
    }
    return bytes;
}

double *plot_tier(const struct model *model, const struct tier *tier, struct window window,
                  int width) {
    double *all = new_columns(width);
    for (guint i = 0; i < model->tiers->len; i++)
        if (!trace_wait_name(((const struct tier *)model->tiers->pdata[i])->kind))
            history_plot(model->history, tier_weight(model, model->tiers->pdata[i]), window, all,
                         width);
    return divide(plot_tally(model, tier_weight(model, tier), window, width), all, width);
}

double plot_scale(double *values, int width) {
    double lowest = 0;
    double highest = NAN;
    for (int i = 0; i < width; i++) {
        lowest = fmin(lowest, values[i]);
        highest = fmax(highest, values[i]);
    }
    for (int i = 0; i < width; i++)
        if (!isnan(values[i]))
            values[i] = highest > lowest ? (values[i] - lowest) / (highest - lowest) : 0;
    return highest;
}

struct code_column *plot_code(const struct method *method, struct window window, int width) {
    struct code_column *columns = g_new0(struct code_column, MAX(width, 1));
    const GArray *events = method->code->events;
    bool has_gap = code_event_count(code_totals_of(method)) > events->len &&
                   events->len > CODE_EVENTS_AT_EACH_END;
    const struct tier *tier = method->code->first_tier;
    guint next = 0;
    for (int i = 0; i < width; i++) {
        for (; next < events->len; next++) {
            const struct code_event *event = &g_array_index(events, struct code_event, next);
            if (plot_column_of(window, width, event->time) > i)
                break;
            tier = event->after;
            if (!columns[i].event || event->change != TRACE_COMPILED)
                columns[i].event = event;
        }
        columns[i].tier = tier;
        columns[i].is_unknown = has_gap && next == CODE_EVENTS_AT_EACH_END && !columns[i].event;
    }
    return columns;
}
