#include "viewer/tui/charts.h"

#include <math.h>

#include "viewer/model/history.h"
#include "viewer/model/zoom.h"

void chart_bar(struct pen *pen, double fraction, double slow, int width) {
    int length = fraction > 0 ? MAX((int)lround(fmin(fraction, 1) * width), 1) : 0;
    int slow_length = slow >= 0.1 ? MAX((int)lround(slow * length), MIN(length, 1))
                                  : (int)lround(fmax(slow, 0) * length);
    pen_repeat(pen, slow < 0 ? INK_ACCENT : INK_GOOD, glyph(GLYPH_FULL), length - slow_length);
    pen_repeat(pen, INK_BAD | INK_BOLD, glyph(GLYPH_SLOW), slow_length);
    pen_repeat(pen, INK_PLAIN, " ", width - length);
}

static double *new_columns(int width) {
    double *columns = g_new(double, MAX(width, 1));
    for (int i = 0; i < width; i++)
        columns[i] = NAN;
    return columns;
}

double chart_values(struct pen *pen, unsigned ink, const double *values, int width) {
    double lowest = 0;
    double highest = NAN;
    for (int i = 0; i < width; i++) {
        lowest = fmin(lowest, values[i]);
        highest = fmax(highest, values[i]);
    }
    for (int i = 0; i < width; i++)
        pen_repeat(pen, ink,
                   isnan(values[i]) ? " "
                                    : glyph_for_height((values[i] - lowest) / (highest - lowest)),
                   1);
    return highest;
}

double chart_tally(struct pen *pen, unsigned ink, const struct model *model,
                   const struct tally *tally, struct window window, int width) {
    g_autofree double *values = new_columns(width);
    history_plot(model->history, tally, window, values, width);
    return chart_values(pen, ink, values, width);
}

void chart_typerate(struct pen *pen, const struct model *model, const struct tally hits[2],
                    struct window window, int width) {
    g_autofree double *fast = new_columns(width);
    g_autofree double *slow = new_columns(width);
    history_plot(model->history, &hits[TALLY_FAST], window, fast, width);
    history_plot(model->history, &hits[TALLY_SLOW], window, slow, width);
    for (int i = 0; i < width; i++) {
        double count = fmax(fast[i], 0) + fmax(slow[i], 0);
        double rate = count > 0 ? fmax(fast[i], 0) / count : 0;
        pen_repeat(pen, ink_for_typerate(100 * rate) & INK_COLOUR,
                   count > 0 ? glyph_for_height(rate) : " ", 1);
    }
}

void chart_site(struct pen *pen, const struct model *model, const struct site *site, int width) {
    if (site_fast(site) > 0 || site_slow(site) > 0) {
        chart_typerate(pen, model, site->hits, model_extent(model), width);
        return;
    }
    double *exits = new_columns(width);
    for (const struct cell *cell = site->cells; cell; cell = cell->next)
        if (cell->key.kind == TRACE_CELL_EXIT || cell->key.kind == TRACE_CELL_EXIT_SKIPPED)
            history_plot(model->history, &cell->tally, model_extent(model), exits, width);
    chart_values(pen, INK_BAD, exits, width);
    g_free(exits);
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
