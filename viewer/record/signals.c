/* The command stays in jitview's process group, so that it keeps the terminal. A signal to that
 * group reaches it by itself, one to jitview alone does not, and siginfo does not say which kind a
 * signal was. So an idle process, the witness, sits in the group with every signal blocked. A
 * signal that is pending there went to the whole group, and any other is passed on.
 *
 * The witness is `cat`, since a copy of jitview would also get what is sent to jitview by name. */
#include "viewer/record/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer/record/processes.h"

/* `timeout` and systemd signal one process and then all of them, which is to count as once. */
enum { GRACE_MICROSECONDS = 5000 };

static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
static const int stops[] = {SIGTSTP, SIGTTIN, SIGTTOU};
static const int others[] = {SIGUSR1, SIGUSR2, SIGALRM,  SIGVTALRM, SIGPROF, SIGIO,  SIGPWR,
                             SIGURG,  SIGPIPE, SIGWINCH, SIGXFSZ,   SIGCONT, SIGCHLD};

struct arrival {
    int number;
    pid_t sender;
};

static int arrivals[2] = {-1, -1}; /* a pipe of struct arrival */
static sigset_t caught, ignored_at_start, blocked_at_start;
static volatile sig_atomic_t received, interrupted;
static int last_stop;
static pid_t witness;
static int witness_input = -1;

static bool is_among(int number, const int *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (list[i] == number)
            return true;
    return false;
}

static void note_arrival(int number, siginfo_t *info, void *context) {
    (void)context;
    int cause = errno;
    if (!sigismember(&ignored_at_start, number)) {
        interrupted |= number == SIGINT;
        received += is_among(number, endings, G_N_ELEMENTS(endings));
    }
    struct arrival arrival = {number, info->si_code <= 0 ? info->si_pid : 0};
    G_GNUC_UNUSED ssize_t size = write(arrivals[1], &arrival, sizeof arrival);
    errno = cause;
}

/* One that jitview was told to ignore is caught too, since the command may choose to handle it. */
static void take_over(int number) {
    struct sigaction action = {.sa_sigaction = note_arrival, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction old;
    sigfillset(&action.sa_mask);
    if (sigaction(number, &action, &old) == 0 && old.sa_handler == SIG_IGN)
        sigaddset(&ignored_at_start, number);
    sigaddset(&caught, number);
}

static void restore(int number) {
    signal(number, sigismember(&ignored_at_start, number) ? SIG_IGN : SIG_DFL);
}

void signals_outlive(void) {
    if (arrivals[0] >= 0 || pipe2(arrivals, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    for (int number = 1; number <= SIGRTMAX; number++)
        if (number >= SIGRTMIN || is_among(number, endings, G_N_ELEMENTS(endings)) ||
            is_among(number, others, G_N_ELEMENTS(others)))
            take_over(number);
    sigprocmask(SIG_UNBLOCK, &caught, &blocked_at_start);
}

int signals_received(void) {
    return received;
}

int signals_descriptor(void) {
    return arrivals[0];
}

pid_t signals_witness(void) {
    return witness;
}

/* The witness ends when its input closes, so it cannot outlive jitview. */
static void start_witness(void) {
    int ends[2];
    witness = 0;
    witness_input = -1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&witness, "/bin/cat", &actions, &attributes, (char *[]){"cat", NULL},
                    (char *[]){NULL}) != 0)
        witness = 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[0]);
    witness_input = ends[1];
}

static void end_witness(pid_t pid, int input) {
    if (pid > 0 && waitpid(pid, NULL, WNOHANG) == 0 && kill(pid, SIGKILL) == 0)
        waitpid(pid, NULL, 0);
    close(input);
}

/* The signals that the group has had since the last call, as bits from 0 for signal 1. A pending
 * signal cannot be cleared from outside, so a witness that has one is replaced. */
static uint64_t take_group_signals(void) {
    pid_t old = witness;
    int old_input = witness_input;
    if (process_pending_signals(old) == 0)
        return 0;
    start_witness();
    uint64_t pending = process_pending_signals(old);
    end_witness(old, old_input);
    return pending;
}

pid_t signals_fork(void) {
    signals_outlive();
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &usual);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        take_over(stops[i]);
    pid_t child = fork();
    int cause = errno;
    if (child > 0)
        start_witness();
    for (int number = 1; child == 0 && number <= SIGRTMAX; number++)
        if (sigismember(&caught, number))
            restore(number);
    sigprocmask(SIG_SETMASK, child == 0 ? &blocked_at_start : &usual, NULL);
    errno = cause;
    return child;
}

void signals_release(void) {
    end_witness(witness, witness_input);
    witness = 0;
    witness_input = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        restore(stops[i]);
}

/* Leaves out what the child sent to its parent, and what jitview's own writes raised. */
static bool take_arrivals(GArray *numbers, pid_t child) {
    for (struct arrival arrival; read(arrivals[0], &arrival, sizeof arrival) == sizeof arrival;) {
        if (is_among(arrival.number, stops, G_N_ELEMENTS(stops)))
            last_stop = arrival.number;
        if (arrival.number != SIGCHLD && arrival.sender != getpid())
            g_array_append_vals(numbers, &(int){arrival.sender == child ? 0 : arrival.number}, 1);
    }
    return numbers->len > 0;
}

void signals_pass_on(pid_t child) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int));
    /* A signal that came while the witness was being replaced is known to the old one. */
    for (uint64_t earlier = 0; take_arrivals(numbers, child); g_array_set_size(numbers, 0)) {
        g_usleep(GRACE_MICROSECONDS);
        take_arrivals(numbers, child);
        uint64_t latest = take_group_signals();
        uint64_t delivered = getpgid(child) == getpgrp() ? earlier | latest : 0;
        for (guint i = 0; i < numbers->len; i++) {
            int number = g_array_index(numbers, int, i);
            if (number > 0 && !(delivered >> (number - 1) & 1))
                kill(child, number);
        }
        earlier = latest;
    }
}

void signals_share_stop(void) {
    if (!last_stop)
        return;
    restore(last_stop);
    raise(last_stop);
    take_over(last_stop);
    last_stop = 0;
}

void signals_share_interruption(void) {
    if (interrupted) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}
