/* --report. */
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/model/source.h"

enum { MOST_NAMES = 3 };

bool page_write(const struct options *options, const struct html_subject *subject,
                const struct inputs *inputs, GError **error) {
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
    g_auto(command_inputs) inputs = {0};
    if (!inputs_load(&inputs, options, html_needs(), error))
        return STATUS_ERROR;
    g_autofree char *name = name_of(inputs.traces);
    g_autofree char *baseline_name = inputs.baselines ? name_of(inputs.baselines) : NULL;
    struct html_subject subject = {inputs.model, inputs.baseline, name, baseline_name};
    return page_write(options, &subject, &inputs, error) ? STATUS_DONE : STATUS_ERROR;
}
