/* --report. */
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/model/source.h"

enum { MOST_NAMES = 3 };

bool page_write(const struct options *options, const struct html_subject *subject,
                const GPtrArray *inputs, GError **error) {
    FILE *out = output_open(options->page, inputs, error);
    if (out)
        html_print_page(out, subject, &options->report);
    return out && output_close(out, options->page, error);
}

static char *name_of(const GPtrArray *sources) {
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < MIN(sources->len, MOST_NAMES); i++)
        g_string_append_printf(name, "%s%s", i > 0 ? ", " : "",
                               ((const struct source *)sources->pdata[i])->name);
    if (sources->len > MOST_NAMES)
        g_string_append_printf(name, " and %u more", sources->len - MOST_NAMES);
    return g_string_free(name, FALSE);
}

int command_page(const struct options *options, GError **error) {
    g_autoptr(GPtrArray) traces = open_traces(options->operands, error);
    g_autoptr(GPtrArray) baselines =
        traces && options->baselines ? open_traces(options->baselines, error) : NULL;
    if (!traces || *error)
        return STATUS_ERROR;
    struct model *model = load_traces(options, traces, html_needs(), NULL, error);
    struct model *baseline = NULL;
    if (model && baselines) {
        baseline = load_traces(options, baselines, html_needs(), NULL, error);
        g_prefix_error(error, "baseline: ");
    }
    g_autoptr(GPtrArray) inputs = all_inputs(traces, baselines);
    g_autofree char *name = name_of(traces);
    g_autofree char *baseline_name = baselines ? name_of(baselines) : NULL;
    struct html_subject subject = {model, baseline, name, baseline_name};
    bool is_written = !*error && page_write(options, &subject, inputs, error);
    model_free(model);
    model_free(baseline);
    return is_written ? STATUS_DONE : STATUS_ERROR;
}
