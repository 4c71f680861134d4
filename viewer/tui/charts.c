#include "viewer/tui/charts.h"

#include <math.h>

#include "viewer/model/zoom.h"
#include "viewer/views/plots.h"

void chart_bar(struct pen *pen, double fraction, double slow, int width) {
    int length = fraction > 0 ? MAX((int)lround(fmin(fraction, 1) * width), 1) : 0;
    int slow_length = slow >= 0.1 ? MAX((int)lround(slow * length), MIN(length, 1))
                                  : (int)lround(fmax(slow, 0) * length);
    pen_repeat(pen, slow < 0 ? INK_ACCENT : INK_GOOD, glyph(GLYPH_FULL), length - slow_length);
    pen_repeat(pen, INK_BAD | INK_BOLD, glyph(GLYPH_SLOW), slow_length);
    pen_repeat(pen, INK_PLAIN, " ", width - length);
}

double chart_values(struct pen *pen, unsigned ink, double *values, int width) {
    double highest = plot_scale(values, width);
    for (int i = 0; i < width; i++)
        pen_repeat(pen, ink, isnan(values[i]) ? " " : glyph_for_height(values[i]), 1);
    return highest;
}

double chart_tall(struct area area, unsigned ink, double *values) {
    double highest = plot_scale(values, area.width);
    for (int line = 0; line < area.height; line++) {
        struct pen pen = pen_in(area, line);
        int below = area.height - 1 - line;
        for (int i = 0; i < area.width; i++) {
            double part = values[i] * area.height - below;
            pen_repeat(&pen, ink,
                       part > 0 || (part == 0 && below == 0) ? glyph_for_height(part) : " ", 1);
        }
    }
    return highest;
}

double chart_tally(struct pen *pen, unsigned ink, const struct model *model,
                   const struct tally *tally, struct window window, int width) {
    g_autofree double *values = plot_tally(model, tally, window, width);
    return chart_values(pen, ink, values, width);
}

void chart_typerate(struct pen *pen, const struct model *model, const struct tally *hits,
                    struct window window, int width) {
    g_autofree double *rates = plot_typerate(model, hits, window, width);
    for (int i = 0; i < width; i++)
        pen_repeat(pen, ink_for_typerate(100 * rates[i]) & INK_COLOUR,
                   isnan(rates[i]) ? " " : glyph_for_height(rates[i]), 1);
}

void chart_site(struct pen *pen, const struct model *model, const struct site *site, int width) {
    if (site_hits(site) > 0) {
        chart_typerate(pen, model, site->hits, model_extent(model), width);
        return;
    }
    g_autofree double *exits = plot_exits(model, site, model_extent(model), width);
    chart_values(pen, INK_BAD, exits, width);
}

unsigned ink_for_tier(enum trace_tier_kind kind) {
    /* Waits have colours that no running code has. */
    static const unsigned inks[TRACE_TIER_KINDS + 1] = {[TRACE_TIER_INTERPRETED] = INK_FAIR,
                                                        [TRACE_TIER_COMPILED] = INK_GOOD,
                                                        [TRACE_TIER_NATIVE] = INK_ACCENT,
                                                        [TRACE_TIER_GC] = INK_BAD,
                                                        [TRACE_TIER_COMPILER] = INK_FIRST_PHASE + 1,
                                                        [TRACE_TIER_SLEEP] = INK_WAIT,
                                                        [TRACE_TIER_IO] = INK_WAIT_FOR_INPUT,
                                                        [TRACE_TIER_LOCK] = INK_WAIT_IN_QUEUE,
                                                        [TRACE_TIER_GIL] = INK_WAIT_IN_QUEUE,
                                                        [TRACE_TIER_AWAIT] = INK_WAIT_FOR_INPUT,
                                                        [TRACE_TIER_CHILD] = INK_WAIT_FOR_INPUT,
                                                        [TRACE_TIER_CORE] = INK_WAIT_IN_QUEUE,
                                                        [TRACE_TIER_OTHER_WAIT] = INK_WAIT};
    return inks[kind];
}

void chart_tier(struct pen *pen, const struct model *model, const struct tier *tier,
                struct window window, int width) {
    g_autofree double *shares = plot_tier(model, tier, window, width);
    for (int i = 0; i < width; i++)
        pen_repeat(pen, ink_for_tier(tier->kind), shares[i] > 0 ? glyph_for_height(shares[i]) : " ",
                   1);
}

static void draw_span(struct pen *pen, const struct slot *slot, int width, unsigned emphasis) {
    unsigned ink = ink_for_phase(slot->phase->index) | INK_REVERSE | emphasis;
    struct pen label = {pen->x, pen->y, MIN(pen->x + width, pen->right), false};
    pen_repeat(pen, ink, " ", width);
    pen_write(&label, ink, glyph(GLYPH_EDGE));
    pen_write(&label, ink, width > 2 ? slot->phase->name : "");
}

void chart_lane(struct pen *pen, const struct slot *slots, uint64_t step, int width,
                const struct span *chosen) {
    for (int column = 0, length = 1; column < width; column += length) {
        const struct slot *slot = &slots[column];
        for (length = 1; slot->is_single && column + length < width && slot[length].is_single &&
                         slot[length].start == slot->start;)
            length++;
        bool is_chosen = chosen && chosen->phase == slot->phase && chosen->start == slot->start;
        if (slot->is_single && (length > 1 || !slot->grazes))
            draw_span(pen, slot, length, is_chosen ? INK_BOLD | INK_UNDERLINE : 0);
        else if (slot->phase)
            pen_repeat(pen, ink_for_phase(slot->phase->index),
                       glyph_for_density((double)slot->busy / (double)step), 1);
        else
            pen_repeat(pen, INK_PLAIN, " ", 1);
    }
}
