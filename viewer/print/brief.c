#include "viewer/print/brief.h"

#include "viewer/print/print.h"
#include "viewer/table/filter.h"
#include "viewer/views/report.h"

enum { FINDINGS_SHOWN = 3, METHODS_SHOWN = 5 };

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

/* Where none of the user's lines has much of the run, as when the command is someone else's tool,
 * the hottest methods say more. */
static struct printed where_time_went(const struct model *model, struct report_options options) {
    struct table *table = build("lines", model, &options);
    table->lead = NULL; /* the findings have led with the same warning */
    if (table->root->first_child)
        return (struct printed){"your lines", table};
    table_free(table);
    options.view.lens = first_screen_lens(model, options.view.lens);
    table = build("time", model, &options);
    table->lead = NULL;
    table_keep_first(table, METHODS_SHOWN);
    return (struct printed){"time", table};
}

/* The summary's figures of the whole run, or all its others, as one paragraph so that the findings
 * stay on the screen. */
static struct table *figures_of(const struct model *model, const struct report_options *options,
                                bool of_the_run) {
    static const char *const run_figures[] = {"wall_time",    "cpu_time",    "processes",
                                              "waiting_time", "peak_memory", NULL};
    struct table *table = build("summary", model, options);
    GString *text = g_string_new(NULL);
    FOR_EACH_CHILD (row, table->root) {
        struct words buffer;
        if (row->values[1].type != VALUE_NULL &&
            g_strv_contains(run_figures, row->values[0].text) == of_the_run)
            g_string_append_printf(text, "%s%s %s", text->len > 0 ? ", " : "", row->values[0].text,
                                   value_words(row->values[1], STYLE_GROUPED, &buffer));
    }
    table->root->first_child = NULL;
    table->lead = NULL;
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
    struct printed parts[6] = {{"summary", figures_of(model, &report, true)},
                               {"findings", findings}};
    size_t count = 2;
    if (model->contents & HAS_SIZES) {
        struct table *growth = build("growth", model, &report);
        table_keep_first(growth, METHODS_SHOWN);
        parts[count++] = (struct printed){"growth", growth};
    }
    if (model->contents & HAS_ANY_MEASURE)
        parts[count++] = where_time_went(model, report);
    report.view.lens.measure = MEASURE_ALLOCATED;
    if (model->contents & HAS_ALLOCATED && options->lens.measure != MEASURE_ALLOCATED)
        parts[count++] = (struct printed){"allocated", where_time_went(model, report).table};
    parts[count++] = (struct printed){"other figures", figures_of(model, &report, false)};
    print_text(out, &(struct printout){model, NULL, parts, count});
    for (size_t i = 0; i < count; i++)
        table_free((struct table *)parts[i].table);
}
