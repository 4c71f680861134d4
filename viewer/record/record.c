#include "viewer/record/record.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/child.h"
#include "viewer/record/live.h"
#include "viewer/record/survivors.h"

static char *make_folder(GError **error) {
    g_autofree char *made = g_dir_make_tmp("jitview-XXXXXX", error);
    return made ? realpath(made, NULL) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_folder(const char *folder) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void gather(struct recording *recording, struct harvest harvest) {
    const struct vm *vm = recording->vm;
    if (vm && vm->collect)
        vm->collect(&harvest);
    harvest_gather(&harvest, recording->trace);
    if (harvest.processes == 0)
        harvest_note_problem(&harvest,
                             vm ? "no process of that VM left a trace or a log"
                                : "the command is not linked with libjitstat; if it starts a VM, "
                                  "name that with --vm");
    recording->processes = harvest.processes;
    recording->problem = harvest.problem;
}

static bool can_sample_allocations(const struct vm *vm, GError **error) {
    return !vm || vm->gives_allocations ||
           FAIL(error, "--allocations: %s does not report its allocations", vm->name);
}

static void set_or_unset(struct launch *launch, const char *variable, const char *value) {
    if (value)
        launch_set(launch, variable, value);
    else
        launch->environment = g_environ_unsetenv(launch->environment, variable);
}

static bool prepare(const struct vm *vm, struct launch *launch, GError **error) {
    if (launch->is_profile && vm && !vm->gives_samples) {
        complain("%s gives no samples of time, so --profile does what --record does", vm->name);
        launch->is_profile = false;
    }
    launch_set_path(launch, "JITSTAT_TRACE", "%p.mp");
    set_or_unset(launch, "JITSTAT_MODE", launch->is_profile ? "profile" : NULL);
    set_or_unset(launch, "JITSTAT_ALLOCATIONS", launch->wants_allocations ? "1" : NULL);
    return (!launch->wants_allocations || can_sample_allocations(vm, error)) &&
           (!vm || vm->prepare(launch, error));
}

bool record_command(struct recording *recording, char *const *command, struct launch launch,
                    GError **error) {
    g_autofree char *folder = make_folder(error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (char *const *word = command; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    g_ptr_array_add(words, NULL);
    launch.command = words;
    launch.environment = g_get_environ();
    launch.folder = folder;
    FILE *note = live_announce(folder, recording->path, recording->vm);
    survivors_adopt();
    bool ran =
        prepare(recording->vm, &launch, error) && child_run(&launch, &recording->status, error);
    g_autoptr(GHashTable) in_use = ran ? survivors_await(folder) : NULL;
    g_clear_pointer(&note, fclose);
    if (ran)
        gather(recording, (struct harvest){.folder = folder, .in_use = in_use});
    g_strfreev(launch.environment);
    if (!in_use) /* a process that lives on may yet start a VM that needs what is there */
        remove_folder(folder);
    return ran;
}

/* Root may attach to anyone's process, which must then be able to write in the folder. */
static bool hand_over(const char *folder, pid_t pid, GError **error) {
    g_autofree char *path = g_strdup_printf("/proc/%d", (int)pid);
    struct stat process;
    return stat(path, &process) != 0 || process.st_uid == geteuid() ||
           chown(folder, process.st_uid, process.st_gid) == 0 ||
           FAIL(error, "--attach %d: %s; run jitview as that process's user", (int)pid,
                g_strerror(errno));
}

bool record_process(struct recording *recording, struct attachment attachment, GError **error) {
    if (attachment.wants_allocations && !can_sample_allocations(recording->vm, error))
        return false;
    g_autofree char *folder = make_folder(error);
    if (!folder)
        return false;
    attachment.folder = folder;
    signals_outlive();
    FILE *note = live_announce(folder, recording->path, recording->vm);
    bool attached =
        hand_over(folder, attachment.pid, error) && recording->vm->attach(&attachment, error);
    g_clear_pointer(&note, fclose);
    if (attached) {
        recording->status = 0;
        gather(recording, (struct harvest){.folder = folder});
    }
    remove_folder(folder);
    return attached;
}

/* It works on links to the files, so that what it writes is not in the recording's folder. */
bool record_snapshot(const char *folder, const struct vm *vm, FILE *trace) {
    g_autofree char *mirror = make_folder(NULL);
    if (!mirror)
        return false;
    g_autoptr(GPtrArray) paths = files_in(folder, "");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *link = g_strconcat(mirror, strrchr(paths->pdata[i], '/'), NULL);
        if (symlink(paths->pdata[i], link) != 0)
            break;
    }
    struct recording recording = {.vm = vm, .trace = trace};
    gather(&recording, (struct harvest){.folder = mirror, .is_snapshot = true});
    g_free(recording.problem);
    remove_folder(mirror);
    return fflush(trace) == 0;
}
