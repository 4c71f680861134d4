/* --export. */
#include "viewer/print/export.h"

#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/print/pprof.h"

static bool write_chrome(const struct options *options, GPtrArray *traces, FILE *out,
                         GError **error) {
    struct chrome_export *export = chrome_export_new(out);
    struct model *model = load_traces(options, traces, 0, chrome_export_observer(export), error);
    chrome_export_finish(export, model);
    model_free(model);
    return !*error;
}

/* Without --stacks, the first that the trace has is folded. */
static const struct {
    const char *name;
    unsigned content;
    void (*write)(FILE *out, const struct model *model);
} foldings[] = {{"time", HAS_SAMPLES, export_folded_time},
                {"exits", HAS_EXITS, export_folded_exits},
                {"phases", HAS_PHASES, export_folded_phases}};

static bool write_folded(const struct options *options, GPtrArray *traces, FILE *out,
                         GError **error) {
    const char *wanted = options->stacks;
    size_t chosen = 0;
    while (wanted && chosen < G_N_ELEMENTS(foldings) && strcmp(wanted, foldings[chosen].name) != 0)
        chosen++;
    if (chosen == G_N_ELEMENTS(foldings))
        return FAIL(error, "--stacks %s: give time, exits or phases", wanted);
    struct model *model = load_traces(options, traces, NEED_SPANS, NULL, error);
    if (!model)
        return false;
    while (!wanted && chosen + 1 < G_N_ELEMENTS(foldings) &&
           !(model->contents & foldings[chosen].content))
        chosen++;
    if (model->contents & foldings[chosen].content)
        foldings[chosen].write(out, model);
    else
        (void)FAIL(error, "the trace has no %s to fold",
                   wanted ? wanted : "exits, phases or sampled time");
    model_free(model);
    return !*error;
}

static bool write_pprof(const struct options *options, GPtrArray *traces, FILE *out,
                        GError **error) {
    if (isatty(fileno(out)))
        return FAIL(error, "a pprof profile is not text; name a file with -o");
    struct model *model = load_traces(options, traces, 0, NULL, error);
    bool is_written = model && export_pprof(out, model, error);
    model_free(model);
    return is_written;
}

static const struct {
    const char *name;
    bool (*write)(const struct options *options, GPtrArray *traces, FILE *out, GError **error);
} exports[] = {{"chrome", write_chrome}, {"folded", write_folded}, {"pprof", write_pprof}};

int command_export(const struct options *options, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    size_t chosen = 0;
    for (; chosen < G_N_ELEMENTS(exports) && strcmp(options->export, exports[chosen].name) != 0;
         chosen++)
        g_string_append_printf(names, "%s%s",
                               chosen == 0                          ? ""
                               : chosen + 1 < G_N_ELEMENTS(exports) ? ", "
                                                                    : " and ",
                               exports[chosen].name);
    if (chosen == G_N_ELEMENTS(exports)) {
        (void)FAIL(error, "--export %s: the formats are %s", options->export, names->str);
        return STATUS_ERROR;
    }
    g_autoptr(GPtrArray) traces = open_traces(options->operands, error);
    FILE *out = traces ? output_open(options->output, traces, error) : NULL;
    if (!out)
        return STATUS_ERROR;
    if (exports[chosen].write(options, traces, out, error))
        return output_close(out, options->output, error) ? STATUS_DONE : STATUS_ERROR;
    output_abandon(out);
    return STATUS_ERROR;
}
