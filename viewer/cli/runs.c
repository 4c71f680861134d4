#include "viewer/cli/runs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/base/hash.h"
#include "viewer/vms/vms.h"

FILE *run_scratch_file(GError **error) {
    FILE *file = tmpfile();
    if (file)
        fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    else
        (void)FAIL(error, "cannot make a temporary file: %s", g_strerror(errno));
    return file;
}

int run_input(void) {
    static int input;
    static off_t start;
    if (!input) {
        start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        input = start >= 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                           : open("/dev/null", O_RDONLY | O_CLOEXEC);
    }
    lseek(input, MAX(start, 0), SEEK_SET);
    return input;
}

void mark_standard_units(struct model *model) {
    for (const struct vm *const *vm = all_vms; *vm; vm++) {
        g_autoptr(GRegex) pattern =
            (*vm)->standard_units ? g_regex_new((*vm)->standard_units, G_REGEX_RAW, 0, NULL) : NULL;
        FOR_EACH_ENTRY (entry, model->units) {
            struct unit *unit = entry.value;
            unit->is_standard |=
                pattern && unit->is_library && g_regex_match(pattern, unit->recorded_name, 0, NULL);
        }
    }
}

bool run_recorded(struct recording *recording, struct launch *launch, GError **error) {
    if (!recording->trace)
        recording->trace = run_scratch_file(error);
    recording->status = STATUS_ERROR;
    recording->elapsed = 0;
    bool ran = recording->trace && record_command(recording, launch, error);
    launch_clear(launch);
    g_autofree char *problem = g_steal_pointer(&recording->problem);
    if (ran && recording->status != 0)
        return FAIL(error, "the command ended with status %d", recording->status);
    return ran && (recording->processes > 0 || FAIL(error, "nothing was recorded: %s", problem));
}

struct model *run_load(FILE *trace, const struct options *options, unsigned needs,
                       GPtrArray *sources, GError **error) {
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(trace));
    struct source *source = source_new(path, error);
    if (!source)
        return NULL;
    g_ptr_array_add(sources, source);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, source);
    struct model *model =
        selection_load((struct selection){0}, one,
                       (struct replay_options){.needs = needs, .units = options->units}, error);
    if (model)
        mark_standard_units(model);
    return model;
}
