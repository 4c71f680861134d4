#include "viewer/print/brief.h"

#include "viewer/print/print.h"
#include "viewer/table/filter.h"
#include "viewer/views/report.h"

enum { FINDINGS_SHOWN = 3, METHODS_SHOWN = 5, MOSTLY_PERCENT = 50 };

unsigned brief_needs(void) {
    return view_named("findings")->needs | view_named("summary")->needs;
}

static struct table *build(const char *name, const struct model *model,
                           const struct report_options *options) {
    return report_build((struct request){name, view_named(name)}, model, NULL, options);
}

static void keep_first_findings(struct table *findings) {
    size_t count = 0;
    FOR_EACH_CHILD (row, findings->root)
        count++;
    table_keep_first(findings, FINDINGS_SHOWN);
    if (count > FINDINGS_SHOWN)
        table_note(findings, "jitview --print findings lists them all.");
}

/* The findings have already led with any warning on the samples. */
static struct table *without_lead(struct table *table) {
    table->lead = NULL;
    return table;
}

/* When the command is someone else's tool, or only starts one, its own lines say little. */
static bool is_mostly_in_libraries(const struct model *model, struct lens lens) {
    double in_libraries = 0;
    double all = 0;
    FOR_EACH_SAMPLE (sample, model, lens) {
        const struct site *line = sample_line(sample, lens);
        in_libraries += line && !site_is_own(line) ? (double)sample->tally.value : 0;
        all += (double)sample->tally.value;
    }
    return 100 * in_libraries >= MOSTLY_PERCENT * all;
}

/* Adds the user's lines, the hottest methods or both to `parts`, and returns how many it added. */
static size_t add_where_it_went(struct printed *parts, const struct model *model,
                                struct report_options options, const char *lines_title,
                                const char *methods_title) {
    size_t count = 0;
    options.view.lens = first_screen_lens(model, options.view.lens);
    struct table *lines = without_lead(build("lines", model, &options));
    bool has_lines = lines->root->first_child;
    bool has_methods = !has_lines || is_mostly_in_libraries(model, options.view.lens);
    if (has_lines)
        parts[count++] = (struct printed){lines_title, lines};
    else
        table_free(lines);
    if (has_methods) {
        struct table *methods = without_lead(build("time", model, &options));
        table_keep_first(methods, METHODS_SHOWN);
        if (has_lines)
            g_ptr_array_set_size(methods->notes, 0);
        parts[count++] = (struct printed){methods_title, methods};
    }
    return count;
}

/* The summary's figures of the whole run, or all its others, as one paragraph so that the findings
 * stay on the screen. */
static struct table *figures_of(const struct model *model, const struct report_options *options,
                                bool of_the_run) {
    static const char *const run_figures[] = {
        "wall_time", "cpu_time", "processes", "waiting_time", "idle_time", "peak_memory", NULL};
    struct table *table = without_lead(build("summary", model, options));
    GString *text = g_string_new(NULL);
    FOR_EACH_CHILD (row, table->root) {
        struct words buffer;
        if (row->values[1].type != VALUE_NULL &&
            g_strv_contains(run_figures, row->values[0].text) == of_the_run)
            g_string_append_printf(text, "%s%s %s", text->len > 0 ? ", " : "", row->values[0].text,
                                   value_words(row->values[1], STYLE_GROUPED, &buffer));
    }
    table->root->first_child = NULL;
    if (of_the_run)
        g_ptr_array_set_size(table->notes, 0);
    g_ptr_array_insert(table->notes, 0, (gpointer)arena_take(&table->arena, text));
    for (guint i = 0; of_the_run && i < model->notices->len; i++)
        table_note(table, model->notices->pdata[i]);
    table->layout = LAYOUT_PARAGRAPHS;
    return table;
}

void print_brief(FILE *out, const struct model *model, const struct view_options *options) {
    struct report_options report = {.view = *options, .depth = 1};
    report.view.is_for_people = report.view.is_first_screen = true;
    struct table *findings = build("findings", model, &report);
    keep_first_findings(findings);
    struct printed parts[8] = {{"summary", figures_of(model, &report, true)},
                               {"findings", findings}};
    size_t count = 2;
    if (model->contents & HAS_SIZES) {
        struct table *growth = build("growth", model, &report);
        table_keep_first(growth, METHODS_SHOWN);
        parts[count++] = (struct printed){"growth", growth};
    }
    if (model->contents & HAS_ANY_MEASURE)
        count += add_where_it_went(parts + count, model, report, "your lines", "time");
    report.view.lens.measure = MEASURE_ALLOCATED;
    if (model->contents & HAS_ALLOCATED && options->lens.measure != MEASURE_ALLOCATED)
        count +=
            add_where_it_went(parts + count, model, report, "allocated", "allocated by method");
    parts[count++] = (struct printed){"other figures", figures_of(model, &report, false)};
    print_text(out, &(struct printout){model, NULL, parts, count});
    for (size_t i = 0; i < count; i++)
        table_free((struct table *)parts[i].table);
}
