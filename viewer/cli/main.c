#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/cli/command_line.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/import/import.h"
#include "viewer/tui/dashboard.h"
#include "viewer/vms/vms.h"

/* The only fatal errors that GLib raises here are failed allocations. */
static void run_out_of_memory(const char *domain, GLogLevelFlags level, const char *message,
                              gpointer context) {
    (void)domain, (void)level, (void)message, (void)context;
    dashboard_restore_terminal();
    fputs("jitview: out of memory: the trace needs more than this process may have\n", stderr);
    _exit(STATUS_ERROR);
}

int command_import(const struct options *options, GError **error) {
    if (!*options->operands || !options->output)
        return wrong_usage(options, error);
    const struct importer *importer = importer_named(options->import, error);
    if (!importer)
        return STATUS_ERROR;
    g_autofree char *summary =
        import_logs(importer, (const char *const *)options->operands, options->output, error);
    if (summary)
        complain("%s", summary);
    return summary ? STATUS_DONE : STATUS_ERROR;
}

int command_dashboard(const struct options *options, GError **error) {
    g_auto(command_inputs) inputs = {0};
    if (!inputs_open(&inputs, options, error))
        return STATUS_ERROR;
    struct dashboard_options dashboard = {.traces = inputs.traces,
                                          .baselines = inputs.baselines,
                                          .selection = options->selection,
                                          .report = options->report,
                                          .units = options->units,
                                          .follow = options->follow};
    return dashboard_run(&dashboard, error) ? STATUS_DONE : STATUS_ERROR;
}

int command_version(const struct options *options, GError **error) {
    (void)options;
    printf("jitview %s (trace format %d.%d)\n", JITVIEW_VERSION, TRACE_MAJOR_VERSION,
           TRACE_MINOR_VERSION);
    return output_close(stdout, NULL, error) ? STATUS_DONE : STATUS_ERROR;
}

static int run(const struct options *options, GError **error) {
    /* A reader that has gone ends us in silence, and a file-size limit is a failed write. A command
     * that starts a program leaves these alone, since the program would inherit them. */
    if (!options->command->starts_programs) {
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_IGN);
    }
    return options->command->run(options, error);
}

int main(int count, char **arguments) {
    setlocale(LC_CTYPE, "");
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, run_out_of_memory, NULL);
    g_log_set_handler(NULL, G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, run_out_of_memory, NULL);
    g_autoptr(GError) error = NULL;
    const struct options *options = options_parse(count, arguments, &error);
    int status = options ? run(options, &error) : STATUS_ERROR;
    if (error)
        complain("%s", error->message);
    return status;
}
