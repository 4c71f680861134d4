#include "viewer/record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/import/destination.h"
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

/* Ends a message about an adapter that is missing, or may be. */
static void add_how_to_install(char **message, const char *lead, const struct vm *vm,
                               const struct launch *launch) {
    if (!vm || !vm->install_command)
        return;
    g_autofree char *old = *message;
    g_autofree char *command = vm->install_command(
        JITSTAT_REPOSITORY, launch->is_vm_itself ? launch->command->pdata[0] : NULL);
    *message = g_strconcat(old, lead, command, NULL);
}

static bool prepare(const struct vm *vm, struct launch *launch, const char *drop, GError **error) {
    if (launch->is_profile && vm && !vm->gives_samples) {
        complain("%s gives no samples of time, so --profile does what --record does", vm->name);
        launch->is_profile = false;
    }
    g_autofree char *trace = g_build_filename(drop, "%p.mp", NULL);
    launch_set(launch, "JITSTAT_TRACE", trace);
    set_or_unset(launch, "JITSTAT_MODE", launch->is_profile ? "profile" : NULL);
    set_or_unset(launch, "JITSTAT_ALLOCATIONS", launch->wants_allocations ? "1" : NULL);
    if (launch->wants_allocations && !can_sample_allocations(vm, error))
        return false;
    if (!vm || vm->prepare(launch, error))
        return true;
    if (g_error_matches(*error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        add_how_to_install(&(*error)->message, ", or run: ", vm, launch);
    return false;
}

/* Waits for jitview to be killed and for the command to end, and writes the trace in its stead. */
static void rescue(struct recording *recording, const char *folder, pid_t jitview, pid_t command) {
    enum { POLL_MICROSECONDS = 50 * 1000 };
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    while (getppid() == jitview)
        sigwaitinfo(&all, NULL);
    while (process_is_alive(command))
        g_usleep(POLL_MICROSECONDS);
    gather(recording, (struct harvest){.folder = folder});
    if (recording->processes == 0 ||
        (fflush(recording->trace) == 0 &&
         destination_write(recording->path, recording->trace, (uint64_t)ftello(recording->trace))))
        remove_folder(folder);
}

/* SIGKILL cannot be caught, so a process outside jitview's group stands by. */
static pid_t start_rescuer(struct recording *recording, const char *folder, pid_t command) {
    pid_t jitview = getpid();
    pid_t rescuer = recording->path ? fork() : -1;
    if (rescuer == 0) {
        rescue(recording, folder, jitview, command);
        _exit(0);
    }
    return rescuer;
}

/* Returns as survivors_await does. */
static GHashTable *see_out(struct recording *recording, struct child *child, struct meter *meter,
                           const char *folder, const char *drop) {
    pid_t rescuer = start_rescuer(recording, folder, child->pid);
    meter_exempt(meter, rescuer);
    child_wait(child, meter);
    if (rescuer > 0 && waitpid(rescuer, NULL, WNOHANG) == 0 && kill(rescuer, SIGKILL) == 0)
        waitpid(rescuer, NULL, 0);
    return survivors_await(child, folder, drop);
}

bool record_command(struct recording *recording, struct launch *launch, GError **error) {
    signals_outlive();
    g_autofree char *folder = make_folder(error);
    if (!folder)
        return false;
    launch->folder = folder;
    bool leaves_logs = recording->vm && recording->vm->collect;
    g_autofree char *drop = leaves_logs ? g_strdup(folder) : harvest_make_drop(folder, error);
    FILE *note = recording->path ? live_announce(folder, recording->path, recording->vm) : NULL;
    survivors_adopt();
    struct meter *meter = drop && prepare(recording->vm, launch, drop, error)
                              ? meter_new(folder, &launch->lookout, error)
                              : NULL;
    struct child child = {.status = recording->status};
    bool ran = meter && child_start(&child, launch, error);
    g_autoptr(GHashTable) in_use = ran ? see_out(recording, &child, meter, folder, drop) : NULL;
    if (meter)
        meter_finish(meter, child.started + (int64_t)(child.elapsed / 1000), child.usage);
    lookout_end(&launch->lookout);
    g_clear_pointer(&note, fclose);
    recording->status = child.status;
    recording->elapsed = ran ? child.elapsed : 0;
    recording->cpu = child.usage.cpu;
    if (ran)
        gather(recording, (struct harvest){.folder = folder, .in_use = in_use});
    if (ran && recording->processes == 0)
        add_how_to_install(&recording->problem,
                           "; if it has no adapter, this installs one: ", recording->vm, launch);
    if (ferror(recording->trace))
        complain("the trace could not be put together, so its parts are left in %s; jitview "
                 "opens those that end in .mp",
                 drop);
    else if (!in_use) /* a process that lives on may yet start a VM that needs what is there */
        remove_folder(folder);
    launch->folder = NULL;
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
