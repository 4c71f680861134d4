/* --record. */
#include "viewer/record/record.h"

#include <errno.h>
#include <fcntl.h>

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/import/destination.h"
#include "viewer/record/child.h"

/* Found out before the command runs, which may take long. */
static bool can_write(const char *path, GError **error) {
    if (strcmp(path, "-") == 0)
        return FAIL(error, "--record cannot write to standard output, which is the command's");
    return destination_check(path) || FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

static void say_how_to_open(const char *path, const struct recorded *recorded) {
    bool is_plain = g_regex_match_simple("^[\\w./+-]+$", path, G_REGEX_RAW, 0);
    g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
    g_autofree char *lost =
        recorded->problem ? g_strdup_printf(" (left out: %s)", recorded->problem) : NULL;
    complain("recorded %u process%s%s; open the trace with: jitview %s%s", recorded->processes,
             recorded->processes == 1 ? "" : "es", lost ? lost : "", *path == '-' ? "-- " : "",
             word);
}

int command_record(const struct options *options, GError **error) {
    const char *path = options->output ? options->output : default_trace();
    if (!*options->operands) {
        (void)FAIL(error, "usage: jitview --record [-o TRACE] [--vm VM] -- COMMAND...");
        return STATUS_ERROR;
    }
    FILE *trace = can_write(path, error) ? output_open(path, NULL, error) : NULL;
    if (!trace)
        return STATUS_ERROR;
    fcntl(fileno(trace), F_SETFD, FD_CLOEXEC);
    struct recorded recorded = {.status = STATUS_ERROR};
    bool ran = record_command(options->operands, options->vm, trace, &recorded, error);
    if (ran && recorded.processes == 0)
        complain("nothing was recorded, so %s was not written: %s", path, recorded.problem);
    if (!ran || recorded.processes == 0)
        output_abandon(trace);
    else if (output_close(trace, path, error))
        say_how_to_open(path, &recorded);
    /* Success without a new trace would let an old one pass for this run's. */
    if (recorded.status == STATUS_DONE && (*error || recorded.processes == 0))
        recorded.status = STATUS_ERROR;
    g_free(recorded.problem);
    if (!*error)
        child_share_interruption();
    return recorded.status;
}
