#include "viewer/cli/runs.h"

#include <errno.h>
#include <fcntl.h>

#include "viewer/base/error.h"

bool run_recorded(struct recording *recording, struct launch *launch, GError **error) {
    if (!recording->trace && (recording->trace = tmpfile()))
        fcntl(fileno(recording->trace), F_SETFD, FD_CLOEXEC);
    recording->status = STATUS_ERROR;
    bool ran = recording->trace
                   ? record_command(recording, launch, error)
                   : FAIL(error, "cannot make a temporary file: %s", g_strerror(errno));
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
    return selection_load((struct selection){0}, one,
                          (struct replay_options){.needs = needs, .units = options->units}, error);
}
