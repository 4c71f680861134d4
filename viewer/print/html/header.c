/* The top of the page: which runs it is about and, for two, which is faster. */
#include <math.h>

#include "viewer/model/account.h"
#include "viewer/print/html/parts.h"

/* Two single runs that differ by less than this many percent are called about the same. */
enum { LEAST_CHANGE = 5 };

enum figure { WALL, CPU, SAMPLED, PEAK, FIGURES };
static const char *const figure_names[FIGURES] = {"wall time", "CPU time", "sampled time",
                                                  "peak memory"};

static struct value figure_of(const struct model *model, enum figure figure) {
    struct account account = account_of(model);
    uint64_t amounts[FIGURES] = {[WALL] = account.elapsed,
                                 [CPU] = account.has_cpu ? account.cpu : 0,
                                 [SAMPLED] =
                                     model->contents & HAS_SAMPLED_TIME ? whole_weight(model) : 0,
                                 [PEAK] = model_sum(model, TRACE_CELL_PEAK_MEMORY)};
    return amounts[figure] > 0
               ? value_of(figure == PEAK ? VALUE_BYTES : VALUE_TIME, amounts[figure])
               : NO_VALUE;
}

/* In percent. NAN unless both runs have the figure. */
static double change_of(const struct html *html, enum figure figure) {
    struct value old = figure_of(html->baseline, figure);
    struct value new = figure_of(html->model, figure);
    return old.type == VALUE_NULL || new.type == VALUE_NULL
               ? NAN
               : 100 * ((double)new.magnitude / (double)old.magnitude - 1);
}

static void draw_change(struct html *html, enum figure figure) {
    double change = change_of(html, figure);
    if (fabs(change) < LEAST_CHANGE)
        html_markup(html, "about the same %s", figure_names[figure]);
    else if (change >= 100)
        html_markup(html, "%.1f times the %s", change / 100 + 1, figure_names[figure]);
    else
        html_markup(html, "%.*f%% %s %s", change < -99, fabs(change), change < 0 ? "less" : "more",
                    figure_names[figure]);
}

/* Wall time decides. Where that is the same, as for two recordings of a server, CPU time does. */
static void draw_verdict(struct html *html) {
    double wall = change_of(html, WALL);
    enum figure work = isnan(change_of(html, CPU)) ? SAMPLED : CPU;
    double cpu = change_of(html, work);
    if (isnan(wall)) {
        html_markup(html, "<p class=verdict>These traces have no times to compare.</p>");
        return;
    }
    bool differs = fabs(wall) >= LEAST_CHANGE;
    double change = differs ? wall : fabs(cpu) >= LEAST_CHANGE ? cpu : 0;
    html_markup(html, "<p class=\"verdict %s\">The new run is %s%s: ",
                change < 0   ? "better"
                : change > 0 ? "worse"
                             : "same",
                change < 0   ? "faster"
                : change > 0 ? "slower"
                             : "about as fast",
                change != 0 && !differs ? " on the CPU" : "");
    draw_change(html, WALL);
    if (!isnan(cpu)) {
        html_markup(html, ", and ");
        draw_change(html, work);
    }
    html_markup(html, ".</p><p class=note>This is one recording of each, so a small difference may "
                      "be noise. <code>jitview --compare</code> times several plain runs.</p>");
}

static void draw_origin(struct html *html, const struct model *model) {
    struct window extent = model_extent(model);
    html_markup(html, "<p class=note>");
    html_text(html, model->vm ? model->vm : "An unnamed VM");
    g_autoptr(GDateTime) start =
        model->origin ? g_date_time_new_from_unix_utc((gint64)(model->origin / 1000000000)) : NULL;
    g_autofree char *date = start ? g_date_time_format(start, "%Y-%m-%d %H:%M UTC") : NULL;
    html_markup(html, "%s%s", date ? ", recorded " : "", date ? date : "");
    if (extent.from > 0 || extent.to < model->end)
        html_markup(html, ", from %s to %s", words_for_time(extent.from).text,
                    words_for_time(extent.to).text);
    html_markup(html, "</p>");
}

static void draw_figures(struct html *html, const struct model *model) {
    html_markup(html, "<p class=main-figures>");
    for (enum figure figure = 0; figure < FIGURES; figure++) {
        struct value value = figure_of(model, figure);
        if (value.type == VALUE_NULL ||
            (figure == SAMPLED && figure_of(model, CPU).type != VALUE_NULL))
            continue;
        html_markup(html, "<span>");
        html_element(html, "b", value);
        html_markup(html, " %s</span> ", figure_names[figure]);
    }
    html_markup(html, "</p>");
}

/* A verdict from paired runs has its own figures, which those of a recording would only blur. */
static void draw_run(struct html *html, const struct html_subject *subject, bool is_old) {
    const struct model *model = is_old ? subject->baseline : subject->model;
    const char *name = is_old ? subject->baseline_name : subject->name;
    g_autofree char *valid_name = name ? g_utf8_make_valid(name, -1) : NULL;
    html_markup(html, "<div class=run><p>");
    if (subject->baseline || subject->verdict)
        html_markup(html, "<b>%s:</b> ", is_old ? "Old" : "New");
    html_element(html, "code", value_text(valid_name));
    html_markup(html, "</p>");
    if (model) {
        g_autofree char *warning = model_warning(model);
        if (!subject->verdict)
            draw_figures(html, model);
        draw_origin(html, model);
        html_prose(html, "p class=warning", warning);
    }
    html_markup(html, "</div>");
}

void html_draw_header(struct html *html, const struct html_subject *subject) {
    bool is_comparison = subject->baseline || subject->verdict;
    html_markup(html, "<header><h1>jitstat %s</h1>", is_comparison ? "comparison" : "report");
    if (subject->verdict)
        html_prose(html, "p class=verdict", subject->verdict);
    else if (is_comparison)
        draw_verdict(html);
    for (const char *const *detail = subject->details; detail && *detail; detail++)
        html_prose(html, "p", *detail);
    html_markup(html, "<div class=runs>");
    if (is_comparison)
        draw_run(html, subject, true);
    draw_run(html, subject, false);
    html_markup(html, "</div>");
    if (subject->changes && subject->changes->root->first_child) {
        html_markup(html, "<h2>What explains the change</h2>");
        html_draw_table(html, subject->changes);
        for (guint i = 0; i < subject->changes->notes->len; i++)
            html_prose(html, "p class=note", subject->changes->notes->pdata[i]);
    }
    if (subject->verdict && subject->model)
        html_markup(html, "<p class=note>The sections below add up all the profiled runs of each "
                          "command.</p>");
    html_markup(html, "</header>");
}
