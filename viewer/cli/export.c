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

/* In the order of the choices of --stacks. Without it, the first that the trace has is folded. */
static const struct {
    const char *name;
    unsigned content;
    void (*write)(FILE *out, const struct model *model, struct lens lens);
} foldings[] = {{"time", HAS_ANY_MEASURE, export_folded_time},
                {"exits", HAS_EXITS, export_folded_exits},
                {"phases", HAS_PHASES, export_folded_phases}};

static bool write_folded(const struct options *options, GPtrArray *traces, FILE *out,
                         GError **error) {
    size_t chosen = options->stacks == NOT_CHOSEN ? 0 : options->stacks;
    const char *wanted = options->stacks == NOT_CHOSEN ? NULL : foldings[chosen].name;
    struct model *model = load_traces(options, traces, NEED_SPANS, NULL, error);
    if (!model)
        return false;
    while (!wanted && chosen + 1 < G_N_ELEMENTS(foldings) &&
           !(model->contents & foldings[chosen].content))
        chosen++;
    struct lens lens = options->report.view.lens;
    if (lens.measure != MEASURE_CPU && (chosen > 0 || !lens_has_data(model, lens)))
        (void)FAIL(error, "the trace has no samples of %s to fold", measures[lens.measure].noun);
    else if (model->contents & foldings[chosen].content)
        foldings[chosen].write(out, model, lens);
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
    bool is_written = model && export_pprof(out, model, options->report.view.lens, error);
    model_free(model);
    return is_written;
}

/* In the order of the choices of --export. */
static bool (*const exports[])(const struct options *options, GPtrArray *traces, FILE *out,
                               GError **error) = {write_chrome, write_folded, write_pprof};

int command_export(const struct options *options, GError **error) {
    if (options->stacks != NOT_CHOSEN && exports[options->export] != write_folded) {
        (void)FAIL(error, "--stacks is for --export folded");
        return STATUS_ERROR;
    }
    g_auto(command_inputs) inputs = {0};
    FILE *out =
        inputs_open(&inputs, options, error) ? output_open(options->output, &inputs, error) : NULL;
    if (!out)
        return STATUS_ERROR;
    if (exports[options->export](options, inputs.traces, out, error))
        return output_close(out, options->output, error) ? STATUS_DONE : STATUS_ERROR;
    output_abandon(out);
    return STATUS_ERROR;
}
