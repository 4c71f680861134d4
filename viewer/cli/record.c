/* --record, --profile and --attach. */
#include "viewer/record/record.h"

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/record/child.h"
#include "viewer/vms/detection.h"
#include "viewer/vms/vms.h"

void say_how_to_open(const char *path, const struct recording *recorded) {
    bool is_plain = g_regex_match_simple("^[\\w./+-]+$", path, G_REGEX_RAW, 0);
    g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
    g_autofree char *lost =
        recorded->problem ? g_strdup_printf(" (left out: %s)", recorded->problem) : NULL;
    complain("recorded %u process%s%s; open the trace with: jitview %s%s", recorded->processes,
             recorded->processes == 1 ? "" : "es", lost ? lost : "", *path == '-' ? "-- " : "",
             word);
}

static void sum_up(const struct options *options, const char *path,
                   const struct recording *recording) {
    if (options->profile || options->attach)
        report_in_brief(path);
    say_how_to_open(path, recording);
}

static bool run_command(const struct options *options, struct recording *recording,
                        GError **error) {
    struct launch launch = launch_new(options->operands);
    launch.is_profile = options->profile;
    launch.wants_allocations = options->allocations;
    recording->vm = detect_vm(&launch, options->vm);
    bool ran = record_command(recording, &launch, error);
    launch_clear(&launch);
    return ran;
}

static bool attach(const struct options *options, struct recording *recording, GError **error) {
    g_autofree char *program = attachment_find_program((pid_t)options->attach, error);
    if (!program)
        return false;
    if (!recording->vm)
        recording->vm = vm_for(program);
    g_autofree char *names = attachable_vm_names();
    if (!recording->vm || !recording->vm->attach)
        return FAIL(error,
                    "--attach %u: it runs %s, and only these VMs can be attached to: %s. "
                    "Start it with jitview --profile instead",
                    options->attach, program, names);
    struct attachment attachment = {.pid = (pid_t)options->attach,
                                    .program = program,
                                    .duration = options->duration,
                                    .wants_allocations = options->allocations};
    return record_process(recording, attachment, error);
}

int command_record(const struct options *options, GError **error) {
    const char *path = options->output ? options->output : default_trace();
    if (options->attach ? *options->operands != NULL : !*options->operands)
        return wrong_usage(options, error);
    FILE *trace = recording_open(path, error);
    if (!trace)
        return STATUS_ERROR;
    struct recording recorded = {options->vm, trace, path, .status = STATUS_ERROR};
    bool ran = (options->attach ? attach : run_command)(options, &recorded, error);
    if (ran && recorded.processes == 0)
        complain("nothing was recorded, so %s was not written: %s", path, recorded.problem);
    if (!ran || recorded.processes == 0)
        output_abandon(trace);
    else if (recording_close(trace, path, error))
        sum_up(options, path, &recorded);
    /* Success without a new trace would let an old one pass for this run's. */
    if (recorded.status == STATUS_DONE && (*error || recorded.processes == 0))
        recorded.status = STATUS_ERROR;
    g_free(recorded.problem);
    if (!*error)
        child_share_interruption();
    return recorded.status;
}
