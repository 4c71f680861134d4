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
static bool child_was_interrupted;

/* The terminal sends its signals to the child too. Any other sender meant the two of us. */
static void pass_on(int signal_number, siginfo_t *info, void *context) {
    (void)context;
    int cause = errno;
    if (signal_number == SIGINT)
        interrupted = true;
    if (child > 0 && info->si_code != SI_KERNEL && info->si_pid != getpid())
        kill(child, signal_number);
    errno = cause;
}

/* Handlers, unlike SIG_IGN, are not inherited by the command. */
static void outlive_signals(void) {
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL);
}

static bool may_be_about_inlining(const GString *line) {
    return strncmp(line->str, "Can inline ", MIN(line->len, strlen("Can inline "))) == 0 ||
           strncmp(line->str, "Can NOT inline ", MIN(line->len, strlen("Can NOT inline "))) == 0;
}

/* Holds back only what may be such a line, so that a prompt with no newline still appears. */
static void sort_bytes(const char *bytes, size_t size, GString *held, FILE *inlining) {
    g_autoptr(GString) passed = g_string_new(NULL);
    for (size_t i = 0; i < size; i++) {
        g_string_append_c(held, bytes[i]);
        if (!may_be_about_inlining(held))
            g_string_append_len(passed, held->str, (gssize)held->len);
        else if (bytes[i] != '\n')
            continue;
        else if (strstr(held->str, " with bytecode size "))
            fputs(held->str, inlining);
        else
            g_string_append(passed, held->str);
        g_string_truncate(held, 0);
    }
    fwrite(passed->str, 1, passed->len, stderr);
}

/* Ends with the child, even if something that it started still holds the pipe. */
static void sort_stderr(int pipe, FILE *inlining) {
    g_autoptr(GString) held = g_string_new(NULL);
    char bytes[16 * 1024];
    for (siginfo_t ended = {0};;) {
        if (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, ended.si_pid ? 0 : 200) > 0) {
            ssize_t size = read(pipe, bytes, sizeof bytes);
            if (size <= 0)
                break;
            sort_bytes(bytes, (size_t)size, held, inlining);
        } else if (ended.si_pid ||
                   waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT)) {
            break;
        }
    }
    fputs(held->str, stderr);
}

bool child_run(const struct launch *launch, FILE *inlining, int *status, GError **error) {
    char **command = (char **)launch->command->pdata;
    int ends[2] = {-1, -1};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (inlining && pipe2(ends, O_CLOEXEC) == 0)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    outlive_signals();
    pid_t pid = 0;
    int cause = posix_spawnp(&pid, command[0], &actions, NULL, command, launch->environment);
    child = pid;
    posix_spawn_file_actions_destroy(&actions);
    if (ends[0] >= 0) {
        close(ends[1]);
        if (cause == 0)
            sort_stderr(ends[0], inlining);
        close(ends[0]);
    }
    *status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    if (cause != 0)
        return FAIL(error, "cannot run %s: %s", command[0], g_strerror(cause));
    int outcome = 0;
    waitpid(pid, &outcome, 0);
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
