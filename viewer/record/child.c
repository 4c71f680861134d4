#include "viewer/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer/base/error.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

static volatile sig_atomic_t child;
static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t received;
static bool child_was_interrupted;

/* The terminal sends its signals to the child too. Any other sender meant the two of us. */
static void pass_on(int signal_number, siginfo_t *info, void *context) {
    (void)context;
    int cause = errno;
    if (signal_number == SIGINT)
        interrupted = true;
    received++;
    if (child > 0 && info->si_code != SI_KERNEL && info->si_pid != getpid())
        kill(child, signal_number);
    errno = cause;
}

/* Handlers, unlike SIG_IGN, are not inherited by the command. */
void signals_outlive(void) {
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL);
}

int signals_received(void) {
    return received;
}

static bool may_be_diverted(const struct diversion *diversion, const GString *line) {
    for (const char *const *start = diversion->starts; *start; start++)
        if (strncmp(line->str, *start, MIN(line->len, strlen(*start))) == 0)
            return true;
    return false;
}

/* Holds back only what may be such a line, so that a prompt with no newline still appears. */
static void sort_bytes(const struct diversion *diversion, const char *bytes, size_t size,
                       GString *held, FILE *diverted) {
    g_autoptr(GString) passed = g_string_new(NULL);
    for (size_t i = 0; i < size; i++) {
        g_string_append_c(held, bytes[i]);
        if (!may_be_diverted(diversion, held))
            g_string_append_len(passed, held->str, (gssize)held->len);
        else if (bytes[i] != '\n')
            continue;
        else if (strstr(held->str, diversion->contains))
            fputs(held->str, diverted);
        else
            g_string_append(passed, held->str);
        g_string_truncate(held, 0);
    }
    fwrite(passed->str, 1, passed->len, stderr);
}

/* Ends with the child, even if something that it started still holds the pipe. */
static void sort_stderr(const struct diversion *diversion, int pipe, FILE *diverted) {
    g_autoptr(GString) held = g_string_new(NULL);
    char bytes[16 * 1024];
    for (siginfo_t ended = {0};;) {
        if (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, ended.si_pid ? 0 : 200) > 0) {
            ssize_t size = read(pipe, bytes, sizeof bytes);
            if (size <= 0)
                break;
            sort_bytes(diversion, bytes, (size_t)size, held, diverted);
        } else if (ended.si_pid ||
                   waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT)) {
            break;
        }
    }
    fputs(held->str, stderr);
}

static FILE *open_diversion(const struct launch *launch) {
    if (!launch->diversion)
        return NULL;
    g_autofree char *path = g_build_filename(launch->folder, launch->diversion->file, NULL);
    return fopen(path, "we");
}

bool child_run(const struct launch *launch, int *status, GError **error) {
    FILE *diverted = open_diversion(launch);
    char **command = (char **)launch->command->pdata;
    int ends[2] = {-1, -1};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (diverted && pipe2(ends, O_CLOEXEC) == 0)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    signals_outlive();
    pid_t pid = 0;
    int cause = posix_spawnp(&pid, command[0], &actions, NULL, command, launch->environment);
    child = pid;
    posix_spawn_file_actions_destroy(&actions);
    if (ends[0] >= 0) {
        close(ends[1]);
        if (cause == 0)
            sort_stderr(launch->diversion, ends[0], diverted);
        close(ends[0]);
    }
    g_clear_pointer(&diverted, fclose);
    *status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    if (cause != 0)
        return FAIL(error, "cannot run %s: %s", command[0], g_strerror(cause));
    int outcome = 0;
    for (pid_t ended = 0; ended != pid && ended >= 0;) /* orphans are our children too */
        ended = waitpid(-1, &outcome, 0);
    child = 0;
    child_was_interrupted = WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGINT;
    *status = WIFSIGNALED(outcome) ? STATUS_SIGNALLED + WTERMSIG(outcome) : WEXITSTATUS(outcome);
    return true;
}

void child_share_interruption(void) {
    if (interrupted && child_was_interrupted) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}
