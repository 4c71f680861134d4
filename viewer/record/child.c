#include "viewer/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/diversion.h"
#include "viewer/record/processes.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

static bool was_interrupted;

/* Returns only on failure, with the cause. */
static int become(char **words, const struct launch *launch, const struct diverter *diverter) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (launch->streams[stream] > STDERR_FILENO)
            dup2(launch->streams[stream], stream);
    if (diverter)
        dup2(diverter_inlet(diverter), STDERR_FILENO);
    execvpe(words[0], words, launch->environment);
    return errno;
}

bool child_start(struct child *child, const struct launch *launch, GError **error) {
    g_autofree char **words = launch_words(launch);
    *child = (struct child){.diverter = diverter_new(launch), .status = STATUS_CANNOT_RUN};
    int failure[2] = {-1, -1}; /* closes at exec, or brings its errno */
    child->started = g_get_monotonic_time();
    child->pid = pipe2(failure, O_CLOEXEC) == 0 ? signals_fork() : -1;
    int cause = child->pid < 0 ? errno : 0;
    if (child->pid == 0) {
        cause = become(words, launch, child->diverter);
        _exit(write(failure[1], &cause, sizeof cause) > 0 ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    }
    close(failure[1]);
    if (child->diverter)
        diverter_start(child->diverter);
    if (read(failure[0], &cause, sizeof cause) > 0)
        child_wait(child, NULL);
    close(failure[0]);
    if (cause == 0)
        return true;
    g_clear_pointer(&child->diverter, diverter_free);
    child->status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    return FAIL(error, "cannot run %s: %s", words[0], g_strerror(cause));
}

static uint64_t nanoseconds_of(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

/* Takes one child of jitview that has ended or stopped, and returns as waitpid does. */
static pid_t reap(struct child *child, int *outcome) {
    struct rusage used;
    pid_t pid = wait4(-1, outcome, WNOHANG | WUNTRACED, &used);
    if (pid > 0 && !WIFSTOPPED(*outcome)) {
        child->usage.cpu += nanoseconds_of(used.ru_utime) + nanoseconds_of(used.ru_stime);
        child->usage.peak = MAX(child->usage.peak, (uint64_t)used.ru_maxrss * 1024);
    }
    return pid;
}

static bool has_ended(struct child *child) {
    int outcome = 0;
    pid_t pid = 0;
    int64_t now = g_get_monotonic_time();
    siginfo_t ended = {0}; /* /proc has its times only until it is reaped */
    if (waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid)
        process_main_times(child->pid, &child->usage.main_cpu, &child->usage.main_queue);
    while ((pid = reap(child, &outcome)) > 0 && (pid != child->pid || WIFSTOPPED(outcome))) {
        if (pid == child->pid) {
            signals_pass_on(child->pid);
            signals_share_stop();
        }
    }
    if (pid == 0)
        return false;
    child->elapsed = (uint64_t)(now - child->started) * 1000;
    was_interrupted = WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGINT;
    child->status =
        WIFSIGNALED(outcome) ? STATUS_SIGNALLED + WTERMSIG(outcome) : WEXITSTATUS(outcome);
    return true;
}

static uint64_t own_wait_for_a_core(void) {
    uint64_t cpu = 0;
    uint64_t queue = 0;
    process_main_times(getpid(), &cpu, &queue);
    return queue;
}

void child_wait(struct child *child, struct meter *meter) {
    struct pollfd waits[] = {{signals_descriptor(), POLLIN, 0},
                             {child->diverter ? diverter_outlet(child->diverter) : -1, POLLIN, 0}};
    uint64_t late = 0;
    do {
        uint64_t waited = meter ? 0 : own_wait_for_a_core();
        if (poll(waits, G_N_ELEMENTS(waits), meter ? meter_tick(meter) : -1) > 0 &&
            waits[1].revents && !diverter_pump(child->diverter))
            waits[1].fd = -1;
        late = meter ? 0 : own_wait_for_a_core() - waited;
        signals_pass_on(child->pid);
    } while (!has_ended(child));
    /* With no meter, only the command's end woke jitview. On a busy machine it then had to wait for
     * a core, which is no part of the command's time. */
    child->elapsed -= MIN(late, child->elapsed);
    signals_release();
    g_clear_pointer(&child->diverter, diverter_free);
}

bool child_reap_orphans(struct child *child) {
    pid_t pid = 0;
    for (int outcome = 0; (pid = reap(child, &outcome)) > 0;)
        continue;
    return pid == 0;
}

void child_share_interruption(void) {
    if (was_interrupted)
        signals_share_interruption();
}
