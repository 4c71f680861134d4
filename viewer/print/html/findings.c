/* Findings, as a numbered list that links to the code. A comparison lists the new run's, and then
 * names those of the old run that are gone. */
#include "viewer/print/html/parts.h"

static const char *text_of(const struct table *table, const struct row *row, const char *column) {
    struct value value = row_value(table, row, column);
    return value.type == VALUE_TEXT ? value.text : NULL;
}

/* An edit moves lines, so a finding is known by its method where it has one. */
static bool is_same(const struct table *table, const struct row *a, const struct row *b) {
    const char *place = text_of(table, a, "method") ? "method" : "where";
    return value_compare(a->values[0], b->values[0]) == 0 &&
           value_compare(row_value(table, a, place), row_value(table, b, place)) == 0 &&
           value_compare(row_value(table, a, "unit"), row_value(table, b, "unit")) == 0;
}

static const struct row *twin_in(const struct table *table, const struct row *finding) {
    FOR_EACH_CHILD (row, table->root)
        if (is_same(table, row, finding))
            return row;
    return NULL;
}

/* As "75ms (4.0% of the run)". The caller frees it. NULL if the finding has no figure. */
static char *describe_stake(const struct table *table, const struct row *row) {
    struct words words[2];
    struct value memory = row_value(table, row, "memory");
    struct value gain = row_value(table, row, "gain");
    struct value cost = row_value(table, row, "cost");
    const char *share = value_words(cost, 0, &words[0]);
    if (gain.type != VALUE_NULL && cost.type != VALUE_NULL)
        return g_strdup_printf("%s (%s of the run)", value_words(gain, 0, &words[1]), share);
    if (gain.type != VALUE_NULL)
        return g_strdup(value_words(gain, 0, &words[1]));
    if (memory.type != VALUE_NULL)
        return g_strdup_printf("%s of memory", value_words(memory, 0, &words[1]));
    return cost.type != VALUE_NULL ? g_strdup(share) : NULL;
}

/* The measure whose flame graph shows the finding best. */
static enum measure_id measure_for(const struct html *html, const struct table *table,
                                   const struct row *row) {
    const char *kind = text_of(table, row, "kind");
    if (g_strcmp0(kind, "wait") == 0)
        return MEASURE_WALL;
    if (g_strcmp0(kind, "allocation") == 0 || g_strcmp0(kind, "gc") == 0)
        return MEASURE_ALLOCATED;
    enum measure_id shown = html->options.view.lens.measure;
    return shown == MEASURE_WALL ? shown : MEASURE_CPU;
}

static void link_in_any_measure(struct html *html, struct destination best, const char *text) {
    bool is_linked = html_link(html, best, text);
    for (best.measure = 0; !is_linked && best.measure < MEASURES; best.measure++)
        is_linked = html_link(html, best, text);
}

static void draw_links(struct html *html, const struct table *table, const struct row *row) {
    struct site site = site_of_row(row);
    enum measure_id measure = measure_for(html, table, row);
    if (!site.method)
        return;
    html_markup(html, "<p class=links>");
    link_in_any_measure(html, (struct destination){measure, site.method->unit, site.line},
                        "Show the line");
    html_markup(html, " ");
    link_in_any_measure(html, (struct destination){measure, NULL, site.method->index},
                        "Show in the flame graph");
    html_markup(html, "</p>");
}

static void draw_subject(struct html *html, const struct table *table, const struct row *row) {
    html_prose(html, "span", row->values[0].text);
    html_markup(html, ", at ");
    html_element(html, "span", row_value(table, row, "where"));
}

static void draw_finding(struct html *html, const struct table *table, const struct row *row,
                         const struct table *old) {
    const struct row *twin = old ? twin_in(old, row) : NULL;
    g_autofree char *stake = describe_stake(table, row);
    g_autofree char *old_stake = twin ? describe_stake(old, twin) : NULL;
    html_markup(html, "\n<li><h3>");
    if (old && !twin)
        html_markup(html, "<span class=tag>new</span> ");
    if (row_value(table, row, "library").magnitude)
        html_markup(html, "<span class=tag>in a library</span> ");
    draw_subject(html, table, row);
    html_markup(html, "</h3>");
    if (stake)
        html_markup(html, "<p class=saving>%s %s%s%s.</p>",
                    !text_of(table, row, "advice")               ? "It costs"
                    : row_value(table, row, "at_most").magnitude ? "Fixing it saves at most"
                                                                 : "Fixing it saves about",
                    stake, old_stake ? "; in the old run, " : "", old_stake ? old_stake : "");
    html_element(html, "pre", row_value(table, row, "source"));
    html_prose(html, "p", text_of(table, row, "evidence"));
    html_prose(html, "p class=advice", text_of(table, row, "advice"));
    draw_links(html, table, row);
    html_markup(html, "</li>");
}

static void draw_gone(struct html *html, const struct table *table, const struct table *old) {
    size_t count = 0;
    FOR_EACH_CHILD (row, old->root) {
        if (row->hidden || twin_in(table, row) || html_is_full(html))
            continue;
        g_autofree char *stake = describe_stake(old, row);
        if (count++ == 0)
            html_markup(html,
                        "<h3>Gone since the old run, or now under %d%% of it</h3>"
                        "<ul class=gone>",
                        FIRST_SCREEN_PERCENT);
        html_markup(html, "<li>");
        draw_subject(html, old, row);
        html_markup(html, "%s%s</li>", stake ? ": it was worth " : "", stake ? stake : "");
    }
    html_markup(html, "%s", count > 0 ? "</ul>" : "");
}

static struct table *findings_of_baseline(const struct html *html, bool is_first_screen) {
    struct report_options options = html->options;
    options.view.is_first_screen = is_first_screen;
    return report_build((struct request){"findings", view_named("findings")}, html->baseline, NULL,
                        &options);
}

void html_draw_findings(struct html *html, const struct table *table) {
    struct table *all_old = html->baseline ? findings_of_baseline(html, false) : NULL;
    size_t left_out = 0;
    html_markup(html, "<ol class=findings>");
    FOR_EACH_CHILD (row, table->root)
        if (!row->hidden && html_is_full(html))
            left_out++;
        else if (!row->hidden)
            draw_finding(html, table, row, all_old);
    html_markup(html, "</ol>");
    html_note_left_out(html, left_out);
    if (all_old) {
        struct table *main_old = findings_of_baseline(html, true);
        draw_gone(html, table, main_old);
        table_free(main_old);
        table_free(all_old);
    }
}
