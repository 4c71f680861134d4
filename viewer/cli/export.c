/* --export. */
#include "viewer/print/export.h"
#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"

static bool write_chrome(const struct options *options, GPtrArray *traces, FILE *out,
                         GError **error) {
    struct chrome_export *export = chrome_export_new(out);
    struct model *model = load_traces(options, traces, 0, chrome_export_observer(export), error);
    chrome_export_finish(export, model);
    model_free(model);
    return !*error;
}

static bool write_folded(const struct options *options, GPtrArray *traces, FILE *out,
                         GError **error) {
    const char *stacks = options->stacks;
    if (stacks && strcmp(stacks, "exits") != 0 && strcmp(stacks, "phases") != 0)
        return FAIL(error, "--stacks %s: give exits or phases", stacks);
    struct model *model = load_traces(options, traces, 0, NULL, error);
    if (!model)
        return false;
    bool folds_exits = stacks ? strcmp(stacks, "exits") == 0 : model->contents & HAS_EXITS;
    if (model->contents & (folds_exits ? HAS_EXITS : HAS_PHASES))
        (folds_exits ? export_folded_exits : export_folded_phases)(out, model);
    else
        (void)FAIL(error, "the trace has no %s to fold", stacks ? stacks : "exits or phases");
    model_free(model);
    return !*error;
}

int command_export(const struct options *options, GError **error) {
    bool is_chrome = strcmp(options->export, "chrome") == 0;
    if (!is_chrome && strcmp(options->export, "folded") != 0) {
        (void)FAIL(error, "--export %s: the formats are chrome and folded", options->export);
        return STATUS_ERROR;
    }
    g_autoptr(GPtrArray) traces = open_traces(options->operands, error);
    FILE *out = traces ? output_open(options->output, traces, error) : NULL;
    if (!out)
        return STATUS_ERROR;
    if ((is_chrome ? write_chrome : write_folded)(options, traces, out, error))
        return output_close(out, options->output, error) ? STATUS_DONE : STATUS_ERROR;
    output_abandon(out);
    return STATUS_ERROR;
}
