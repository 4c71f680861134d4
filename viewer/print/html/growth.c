/* Time against size on log axes, where a power of the size is a straight line. */
#include <math.h>

#include "viewer/print/html/parts.h"

enum { MOST_LINES = 5, WIDTH = 400, HEIGHT = 260, LEFT = 52, RIGHT = 28, TOP = 10, BOTTOM = 40 };

/* Base-10 logarithms. */
struct range {
    double low;
    double high;
};

struct plot {
    struct html *html;
    const struct table *table;
    const struct row *methods[MOST_LINES];
    size_t count;
    struct range sizes;
    struct range weights;
};

/* The time at one size or, where the VM gives none, the number of samples. */
static struct value weight_of(const struct plot *plot, const struct row *size) {
    struct value time = row_value(plot->table, size, "total");
    return time.type != VALUE_NULL ? time : row_value(plot->table, size, "samples");
}

static double log_of(struct value value) {
    return log10((double)value_number(value));
}

static bool can_be_drawn(const struct plot *plot, const struct row *size) {
    return isfinite(log_of(size->values[0])) && isfinite(log_of(weight_of(plot, size)));
}

static void widen(struct range *range, double value) {
    *range = (struct range){fmin(range->low, value), fmax(range->high, value)};
}

static double x_of(const struct plot *plot, double size) {
    return LEFT +
           (WIDTH - LEFT - RIGHT) * (size - plot->sizes.low) / (plot->sizes.high - plot->sizes.low);
}

static double y_of(const struct plot *plot, double weight) {
    return TOP + (HEIGHT - TOP - BOTTOM) * (plot->weights.high - weight) /
                     (plot->weights.high - plot->weights.low);
}

static void draw_label(struct html *html, double x, double y, const char *anchor,
                       struct value value) {
    g_autofree char *tag = g_strdup_printf("text x=%.1f y=%.1f text-anchor=%s", x, y, anchor);
    html_element(html, tag, value);
}

static void draw_axes(const struct plot *plot) {
    enum { LEAST_LABEL_GAP = 50 };
    struct html *html = plot->html;
    enum value_type type = weight_of(plot, plot->methods[0]->first_child).type;
    for (int power = (int)plot->weights.low; power <= (int)plot->weights.high; power++) {
        double y = y_of(plot, power);
        html_markup(html, "<path class=rule d=\"M%d %.1fH%d\"/>", LEFT, y, WIDTH - RIGHT);
        draw_label(html, LEFT - 6, y + 4, "end", value_of(type, count_of_real(pow(10, power))));
    }
    double labelled = -LEAST_LABEL_GAP;
    FOR_EACH_CHILD (size, plot->methods[0]) {
        double x = x_of(plot, log_of(size->values[0]));
        if (!(x >= LEFT && x < WIDTH))
            continue;
        html_markup(html, "<path class=rule d=\"M%.1f %dV%d\"/>", x, TOP, HEIGHT - BOTTOM);
        if (x - labelled >= LEAST_LABEL_GAP) {
            draw_label(html, x, HEIGHT - BOTTOM + 16, "middle", size->values[0]);
            labelled = x;
        }
    }
    draw_label(html, (LEFT + WIDTH - RIGHT) / 2.0, HEIGHT - 4, "middle", value_text("size"));
}

/* The slope of time that is in step with the size, through the last point of the first method. */
static void draw_guide(const struct plot *plot) {
    const struct row *last = plot->methods[0]->first_child;
    while (last->next)
        last = last->next;
    if (!can_be_drawn(plot, last))
        return;
    double weight = log_of(weight_of(plot, last));
    double run = fmin(plot->sizes.high - plot->sizes.low, weight - plot->weights.low);
    html_markup(plot->html, "<path class=guide d=\"M%.1f %.1f %.1f %.1f\"/>",
                x_of(plot, plot->sizes.high - run), y_of(plot, weight - run),
                x_of(plot, plot->sizes.high), y_of(plot, weight));
}

static void draw_line(const struct plot *plot, size_t index) {
    struct html *html = plot->html;
    const struct row *method = plot->methods[index];
    html_markup(html, "<g class=series%zu><polyline points=\"", index);
    FOR_EACH_CHILD (size, method)
        if (can_be_drawn(plot, size))
            html_markup(html, "%.1f,%.1f ", x_of(plot, log_of(size->values[0])),
                        y_of(plot, log_of(weight_of(plot, size))));
    html_markup(html, "\"/>");
    FOR_EACH_CHILD (size, method) {
        struct words words[2];
        if (!can_be_drawn(plot, size))
            continue;
        html_markup(html, "<circle r=4 cx=%.1f cy=%.1f><title>",
                    x_of(plot, log_of(size->values[0])), y_of(plot, log_of(weight_of(plot, size))));
        html_text(html, method->values[0].text);
        html_markup(html, ": %s at size %s</title></circle>",
                    value_words(weight_of(plot, size), STYLE_GROUPED, &words[0]),
                    value_words(size->values[0], STYLE_GROUPED, &words[1]));
    }
    html_markup(html, "</g>");
}

static void draw_legend(const struct plot *plot) {
    struct html *html = plot->html;
    html_markup(html, "<figcaption><b>Time against size, on log axes</b>");
    for (size_t i = 0; i < plot->count; i++) {
        struct value exponent = row_value(plot->table, plot->methods[i], "exponent");
        html_markup(html, " <span class=\"key series%zu\">", i);
        html_text(html, plot->methods[i]->values[0].text);
        if (exponent.type == VALUE_REAL)
            html_markup(html, ", N<sup>%.1f</sup>", exponent.real);
        html_markup(html, "</span>");
    }
    html_markup(html, "</figcaption>");
}

static void draw_plot(struct plot *plot) {
    plot->weights.low = floor(plot->weights.low);
    plot->weights.high = fmax(ceil(plot->weights.high), plot->weights.low + 1);
    html_markup(plot->html, "<figure class=growth>");
    draw_legend(plot);
    html_markup(plot->html,
                "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"Time against size. The table "
                "below has the figures.\">",
                WIDTH, HEIGHT);
    draw_axes(plot);
    draw_guide(plot);
    for (size_t i = plot->count; i-- > 0;)
        draw_line(plot, i);
    html_markup(plot->html, "</svg><p class=note>The dashed line has the slope of time that is in "
                            "step with the size. A steeper line grows faster.</p></figure>");
}

void html_draw_growth(struct html *html, const struct table *table) {
    struct plot plot = {html, table, .sizes = {NAN, NAN}, .weights = {NAN, NAN}};
    FOR_EACH_CHILD (method, table->root) {
        if (method->hidden || !method->first_child || plot.count == MOST_LINES)
            continue;
        plot.methods[plot.count++] = method;
        FOR_EACH_CHILD (size, method) {
            if (!can_be_drawn(&plot, size))
                continue;
            widen(&plot.sizes, log_of(size->values[0]));
            widen(&plot.weights, log_of(weight_of(&plot, size)));
        }
    }
    if (plot.count > 0 && plot.sizes.high > plot.sizes.low)
        draw_plot(&plot);
    html_draw_table(html, table);
}
