#include "viewer/tui/overview_head.h"

#include "viewer/model/account.h"
#include "viewer/model/samples.h"
#include "viewer/model/zoom.h"
#include "viewer/tui/charts.h"

enum { SHARE = 7 };

static void draw_clocks(struct area *area, const struct model *model) {
    struct account account = account_of(model);
    struct pen pen = pen_in(area_take_top(area, 1), 0);
    if (account.has_cpu)
        pen_printf(&pen, INK_PLAIN, "%s of CPU time in ", words_for_time(account.cpu).text);
    pen_write(&pen, INK_PLAIN, words_for_time(account.elapsed).text);
    if (model_sum(model, TRACE_CELL_PEAK_MEMORY) > 0)
        pen_printf(&pen, INK_PLAIN, ", %s at most",
                   words_for_bytes(model_sum(model, TRACE_CELL_PEAK_MEMORY)).text);
    if (model->contents & HAS_SAMPLES)
        pen_printf(&pen, INK_PLAIN, ", %s samples",
                   words_for_count(model_sum(model, TRACE_CELL_SAMPLES), true).text);
    else
        pen_write(&pen, INK_DIM, "; jitview --profile says where it goes");
    pen_write(&pen, INK_DIM, model->contents & HAS_SAMPLED_HITS ? "; hits are samples too" : "");
}

void overview_draw_introduction(struct area *area, const struct model *model) {
    const struct process *first = model->processes->pdata[0];
    struct pen pen = pen_in(area_take_top(area, 1), 0);
    if (model->processes->len > 1)
        pen_printf(&pen, INK_BOLD, "%u processes, first ", model->processes->len);
    pen_left(&pen, INK_BOLD, first->command, pen_room(&pen));
    if (model->contents & HAS_CPU)
        draw_clocks(area, model);
    if (model->meaning && (area->height > TALL || !(model->contents & HAS_SAMPLES)))
        area_write_wrapped(area, INK_DIM, model->meaning, area->height > TALL ? 3 : 2);
    g_autofree char *warning = model_warning(model);
    g_autofree char *valid = warning ? g_utf8_make_valid(warning, -1) : NULL;
    if (valid)
        area_write_wrapped(area, INK_FAIR | INK_BOLD, valid, 2);
}

/* Draws the label and the figure, and leaves the pen where the chart goes. */
static struct pen start_chart(struct area *area, const char *label, unsigned ink,
                              struct value figure) {
    struct pen pen = pen_in(area_take_top(area, 1), 0);
    int width = figure.type == VALUE_PERCENT ? LABEL + FIGURE - SHARE : LABEL;
    pen_left(&pen, INK_BOLD, label, width);
    pen_figure(&pen, ink, figure, LABEL + FIGURE - width);
    pen_write(&pen, INK_PLAIN, " ");
    return pen;
}

static void draw_strip(struct pen *pen, const struct model *whole, const struct track *track,
                       struct window extent) {
    int width = pen_room(pen);
    if (width == 0 || !track || track->lanes->len == 0)
        return;
    g_autofree struct slot *slots = g_new(struct slot, width);
    struct canvas canvas = {
        extent.from, (extent.to - extent.from) / (uint64_t)width + 1, width, 0, 1, slots};
    zoom_paint(whole, track, &canvas);
    chart_lane(pen, slots, canvas.step, width, NULL);
}

static const struct track *first_thread(const struct model *whole) {
    for (guint i = 0; i < whole->tracks->len; i++) {
        const struct track *track = whole->tracks->pdata[i];
        if (track->lanes->len > 0 && !track->loose && !track->is_merged)
            return track;
    }
    return NULL;
}

static int heaviest_first(gconstpointer left, gconstpointer right, gpointer model) {
    return COMPARE(tier_weight(model, *(struct tier *const *)right)->value,
                   tier_weight(model, *(struct tier *const *)left)->value);
}

static void draw_tiers(struct area *area, const struct model *model, uint64_t whole, guint most) {
    g_autoptr(GPtrArray) tiers = g_ptr_array_new();
    for (guint i = 0; i < model->tiers->len; i++)
        if (!trace_wait_name(((const struct tier *)model->tiers->pdata[i])->kind))
            g_ptr_array_add(tiers, model->tiers->pdata[i]);
    g_ptr_array_sort_with_data(tiers, heaviest_first, (gpointer)model);
    for (guint i = 0; i < MIN(tiers->len, most) && tier_weight(model, tiers->pdata[i])->value > 0;
         i++) {
        const struct tier *tier = tiers->pdata[i];
        struct pen pen = start_chart(area, tier->name, INK_PLAIN,
                                     value_share(tier_weight(model, tier)->value, whole));
        chart_tier(&pen, model, tier, model_extent(model), pen_room(&pen));
    }
}

void overview_draw_charts(struct area *area, const struct model *model, const struct model *whole,
                          bool is_tall) {
    struct window extent = model_extent(model);
    if (model->contents & HAS_SAMPLES)
        draw_tiers(area, model, whole_weight(model), is_tall ? 8 : 3);
    if (model->contents & HAS_SAMPLES && !is_tall)
        return;
    if (model->contents & HAS_HITS) {
        struct value rate =
            value_typerate(model->all_hits[TALLY_FAST].value, model->all_hits[TALLY_SLOW].value);
        struct pen pen = start_chart(area, "typerate", ink_for_typerate(rate.real), rate);
        chart_typerate(&pen, model, model->all_hits, extent, pen_room(&pen));
        pen = start_chart(area, "slow hits", INK_PLAIN,
                          value_count(model->all_hits[TALLY_SLOW].value));
        chart_tally(&pen, INK_ACCENT, model, &model->all_hits[TALLY_SLOW], extent, pen_room(&pen));
    }
    if (model->contents & HAS_EXITS) {
        struct pen pen = start_chart(area, "exits", INK_PLAIN, value_count(model->all_exits.value));
        chart_tally(&pen, INK_BAD, model, &model->all_exits, extent, pen_room(&pen));
    }
    if (first_thread(whole)) {
        struct pen pen =
            start_chart(area, "timeline", INK_PLAIN, value_time(extent.to - extent.from));
        draw_strip(&pen, whole, first_thread(whole), extent);
    }
}
