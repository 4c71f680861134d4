/* A host that is sampled. Each scenario burns CPU time under some names, and prints for each
 * stretch its name and what the thread's own clock says that it took. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

#include "tests/hosts/host.h"

enum { MS = 1000000 };

static char *self;
static jitstat_tier tier;
static _Thread_local const char *volatile doing = "idle";
static _Thread_local volatile jitstat_sample_result verdict;
static _Thread_local volatile size_t callers;
static atomic_int samples_taken;

static jitstat_sample_result take(jitstat_sample *sample) {
    CHECK(sample->context == &tier && sample->interrupted);
    for (size_t i = 0; i <= callers && sample->depth < sample->capacity; i++)
        sample->stack[sample->depth++] = jitstat_sample_site(
            sample, &(jitstat_method_info){.unit = "host", .name = i ? "caller" : doing},
            &(jitstat_site_info){.line = 3});
    sample->tier = tier;
    samples_taken++;
    errno = ERANGE;
    return verdict;
}

static void burn(const char *name, long long nanoseconds) {
    doing = name;
    long long spent = spin(nanoseconds);
    doing = "idle";
    dprintf(STDOUT_FILENO, "%s %lld\n", name, spent);
}

static void shares(void) {
    for (int round = 0; round < 4; round++) {
        burn("large", 90 * MS);
        burn("small", 30 * MS);
        usleep(20000);
    }
}

static void *burn_briefly(void *name) {
    burn(name, 60 * MS);
    return NULL;
}

static void *burn_a_moment(void *name) {
    burn(name, 2 * MS);
    return NULL;
}

/* None of these threads ever calls the recorder. */
static void threads_come_and_go(void) {
    for (int wave = 0; wave < 3; wave++) {
        pthread_t left = start_thread(burn_briefly, "left");
        pthread_t right = start_thread(burn_briefly, "right");
        pthread_join(left, NULL);
        pthread_join(right, NULL);
    }
}

static void *burn_under_two_names(void *unused) {
    CHECK(pthread_setname_np(pthread_self(), "before") == 0);
    burn("before", 150 * MS);
    CHECK(pthread_setname_np(pthread_self(), "after") == 0);
    burn("after", 150 * MS);
    return unused;
}

static void thread_that_is_renamed(void) {
    pthread_join(start_thread(burn_under_two_names, NULL), NULL);
}

static void threads_too_short_to_find(void) {
    for (int i = 0; i < 100; i++)
        pthread_join(start_thread(burn_a_moment, "moment"), NULL);
}

static void *name_self(void *unused) {
    jitstat_name_thread("brief");
    return unused;
}

static void many_threads_and_few_timers(void) {
    for (int i = 0; i < 2000; i++)
        pthread_join(start_thread(name_self, NULL), NULL);
    FILE *timers = fopen("/proc/self/timers", "r");
    int count = 0;
    for (char line[128]; timers && fgets(line, sizeof line, timers);)
        count += strncmp(line, "ID:", 3) == 0;
    CHECK(!timers || (fclose(timers) == 0 && count > 0 && count < 400));
}

static void *sleep_often(void *unused) {
    for (int i = 0; i < 100; i++) {
        burn("sleeper", MS / 2);
        CHECK(nanosleep(&(struct timespec){.tv_nsec = MS / 2}, NULL) == 0 && poll(NULL, 0, 1) == 0);
    }
    return unused;
}

static void sleeps(void) {
    pthread_t other = start_thread(sleep_often, NULL);
    pthread_t busy = start_thread(burn_briefly, "busy");
    sleep_often(NULL);
    pthread_join(other, NULL);
    pthread_join(busy, NULL);
}

static void *wait_with_signals_open(void *unused) {
    sigset_t none;
    sigemptyset(&none);
    for (int i = 0; i < 20; i++) {
        burn("blocked", 10 * MS);
        CHECK(pselect(0, NULL, NULL, NULL, &(struct timespec){.tv_nsec = 5 * MS}, &none) == 0);
    }
    return unused;
}

static void thread_that_blocks_signals(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_join(start_thread(wait_with_signals_open, NULL), NULL);
}

static atomic_int own_signals[NSIG], foreign_signals;

/* The host makes no timer with timer_create, so a signal from one would be the recorder's. */
static void count_signal(int number, siginfo_t *info, void *interrupted) {
    (void)interrupted;
    own_signals[number]++;
    foreign_signals += info->si_code == SI_TIMER;
}

static void handle(int number) {
    struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void own_handlers_first(void) {
    jitstat_stop_sampling();
    handle(SIGURG);
    handle(SIGPROF);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    CHECK(jitstat_start_sampling(take, &tier));
    /* The timer counts the kernel's ticks, of which a busy machine gives a thread more or fewer. */
    for (int turn = 0; turn < 25 && own_signals[SIGPROF] < 5; turn++)
        burn("work", 200 * MS);
    raise(SIGURG);
    CHECK(own_signals[SIGURG] == 1 && own_signals[SIGPROF] >= 5 && foreign_signals == 0);
}

static void own_handler_later(void) {
    handle(SIGURG);
    burn("work", 200 * MS);
    CHECK(own_signals[SIGURG] <= 1);
}

static void handlers_reset(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    burn("work", 200 * MS);
}

static void verdicts(void) {
    verdict = JITSTAT_SAMPLE_DROPPED;
    burn("dropped", 100 * MS);
    verdict = JITSTAT_SAMPLE_LOST;
    burn("lost", 100 * MS);
    verdict = JITSTAT_SAMPLE_DEFERRED;
    burn("deferred", 100 * MS);
    verdict = JITSTAT_SAMPLE_TAKEN;
    burn("taken", 100 * MS);
}

static void deep(void) {
    callers = 2000;
    burn("work", 100 * MS);
}

/* The child calls nothing, and its first thread ends before its last. */
static void fork_and_exec(void) {
    burn("parent", 100 * MS);
    pid_t child = fork();
    if (child == 0) {
        burn("child", 100 * MS);
        start_thread(burn_briefly, "child");
        pthread_exit(NULL);
    }
    wait_for(child);
    if ((child = fork()) == 0)
        execlp("true", "true", NULL);
    wait_for(child);
    jitstat_before_exec();
    CHECK(execl(self, self, "after_exec", NULL) == 0);
}

static void after_exec(void) {
    burn("after_exec", 60 * MS);
}

static void stopped(void) {
    burn("first", 60 * MS);
    jitstat_stop_sampling();
    int before = samples_taken;
    burn("unsampled", 60 * MS);
    struct sigaction action;
    CHECK(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(jitstat_start_sampling(take, &tier));
    jitstat_stop();
    before = samples_taken - before > 2 ? -1 : samples_taken;
    burn("unrecorded", 60 * MS);
    CHECK(samples_taken == before && jitstat_start("later.mp") == 0);
    burn("later", 60 * MS);
}

static void no_timer(void) {
    jitstat_stop_sampling();
    CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0}) == 0);
    CHECK(!jitstat_start_sampling(take, &tier));
    work("counted", 5);
}

int main(int argc, char **argv) {
    self = argv[0];
    tier = jitstat_define_tier("vm", JITSTAT_TIER_INTERPRETED);
    CHECK(argc == 2 && jitstat_start_sampling(take, &tier));
    CHECK(SCENARIO(shares) || SCENARIO(threads_come_and_go) ||
          SCENARIO(threads_too_short_to_find) || SCENARIO(sleeps) ||
          SCENARIO(thread_that_blocks_signals) || SCENARIO(own_handlers_first) ||
          SCENARIO(own_handler_later) || SCENARIO(handlers_reset) || SCENARIO(verdicts) ||
          SCENARIO(deep) || SCENARIO(fork_and_exec) || SCENARIO(after_exec) || SCENARIO(stopped) ||
          SCENARIO(no_timer) || SCENARIO(thread_that_is_renamed) ||
          SCENARIO(many_threads_and_few_timers));
    return 0;
}
