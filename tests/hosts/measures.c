/* A host that gives CPU time and waits through jitstat_start_sampling_as. For each stretch that it
 * runs or waits, it prints the stretch's name and its length by its own clocks. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/signalfd.h>
#include <time.h>

#include "tests/hosts/host.h"

enum { MS = 1000000, MOST_THREADS = 64 };

static jitstat_tier tier;
static _Thread_local const char *volatile doing = "idle";
static volatile long long sample_cost;
static atomic_int reads_of_introduced, reads_of_strangers;

/* What each thread is doing, for the recorder's thread to read. */
static struct {
    _Atomic pid_t id;
    const char *volatile *doing;
} threads[MOST_THREADS];
static atomic_int thread_count;

static void introduce(const char *name) {
    int index = thread_count++;
    threads[index].doing = &doing;
    threads[index].id = gettid();
    jitstat_name_thread(name);
}

static jitstat_sample_result describe(jitstat_sample *sample, const char *name) {
    sample->stack[sample->depth++] =
        jitstat_sample_site(sample, &(jitstat_method_info){.unit = "host", .name = name},
                            &(jitstat_site_info){.line = 1});
    sample->tier = tier;
    return JITSTAT_SAMPLE_TAKEN;
}

static jitstat_sample_result when_running(jitstat_sample *sample) {
    spin(sample_cost);
    return describe(sample, doing);
}

static jitstat_sample_result when_waiting(jitstat_sample *sample) {
    for (int i = 0; i < thread_count; i++) {
        if (threads[i].id == sample->thread_id) {
            reads_of_introduced++;
            return describe(sample, *threads[i].doing);
        }
    }
    reads_of_strangers++;
    return JITSTAT_SAMPLE_DROPPED;
}

static void burn(const char *name, long long nanoseconds) {
    doing = name;
    long long spent = spin(nanoseconds);
    doing = "idle";
    dprintf(STDOUT_FILENO, "%s %lld\n", name, spent);
}

#define TIMED(name, statement)                                                                     \
    do {                                                                                           \
        long long start = read_clock(CLOCK_MONOTONIC);                                             \
        doing = (name);                                                                            \
        statement;                                                                                 \
        doing = "idle";                                                                            \
        dprintf(STDOUT_FILENO, "%s %lld\n", name, read_clock(CLOCK_MONOTONIC) - start);            \
    } while (0)

static void nap(long nanoseconds) {
    CHECK(nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL) == 0);
}

/* A long stretch follows every hundred bursts, to take any time that they do not get. */
static void bursts(void) {
    for (unsigned i = 0, seed = 1; i < 2000; i++) {
        burn("burst", MS);
        nap(rand_r(&seed) % MS);
        if (i % 100 == 99)
            burn("long", 30 * MS);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int pipe_ends[2];

static void *wait_in_three_ways(void *unused) {
    char byte;
    introduce("waiter");
    JITSTAT_SCOPE(jitstat_define_phase("request"));
    TIMED("sleep", nap(300 * MS));
    TIMED("io", CHECK(read(pipe_ends[0], &byte, 1) == 1));
    TIMED("lock", pthread_mutex_lock(&mutex));
    threads[1].id = 0;
    return unused;
}

static void waits(void) {
    CHECK(pipe(pipe_ends) == 0 && pthread_mutex_lock(&mutex) == 0);
    pthread_t waiter = start_thread(wait_in_three_ways, NULL);
    nap(500 * MS);
    CHECK(write(pipe_ends[1], "x", 1) == 1);
    nap(400 * MS);
    pthread_mutex_unlock(&mutex);
    pthread_join(waiter, NULL);
    pid_t child = fork();
    if (child == 0) {
        nap(250 * MS);
        _exit(0);
    }
    TIMED("child", wait_for(child));
}

static void *sleep_for_ever(void *unused) {
    pause();
    return unused;
}

/* The first thread keeps waking, so each round of looks reads its stack once at most. */
static void idle_threads(void) {
    enum { COUNT = 100, ROUNDS = 10 };
    for (int i = 0; i < COUNT; i++)
        start_thread(sleep_for_ever, NULL);
    while (reads_of_strangers < COUNT)
        nap(MS);
    for (int last = reads_of_introduced + ROUNDS; reads_of_introduced < last;)
        nap(5 * MS);
    burn("work", 200 * MS);
    CHECK(reads_of_strangers < 2 * COUNT);
}

/* Each call takes the recorder's lock, which the recorder's thread holds while it looks. */
static void recorders_lock(void) {
    doing = "work";
    for (long long end = read_clock(CLOCK_MONOTONIC) + 500LL * MS;
         read_clock(CLOCK_MONOTONIC) < end;)
        jitstat_set_flush_interval(100);
}

/* The program blocks every signal, and takes any that comes. */
static void signals_blocked(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int signals = signalfd(-1, &all, SFD_NONBLOCK);
    struct signalfd_siginfo info;
    burn("work", 200 * MS);
    CHECK(read(signals, &info, sizeof info) == -1 && errno == EAGAIN);
    raise(SIGURG);
    CHECK(read(signals, &info, sizeof info) > 0 && info.ssi_signo == SIGURG);
}

static atomic_int own_signals;

static void count_signal(int number) {
    (void)number;
    own_signals++;
}

static void signals_handled(void) {
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    burn("work", 200 * MS);
    raise(SIGPROF);
    CHECK(own_signals == 1);
}

static void *work_meanwhile(void *unused) {
    introduce("worker");
    burn("work", 200 * MS);
    return unused;
}

/* glibc makes every thread change its user by the signal that samples come by. */
static void user_changed(void) {
    pthread_t worker = start_thread(work_meanwhile, NULL);
    while (pthread_tryjoin_np(worker, NULL) == EBUSY) {
        CHECK(setuid(getuid()) == 0);
        nap(MS);
    }
}

static void costly_samples(void) {
    long long start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    sample_cost = 2 * MS;
    doing = "work";
    spin(1500 * MS);
    dprintf(STDOUT_FILENO, "all %lld\n", read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
}

/* Each probe would take as long as the work that it watches. */
static void costly_probes(void) {
    for (int i = 0; i < 800; i++) {
        burn("work", MS);
        if (jitstat_may_probe()) {
            jitstat_begin_own_work();
            burn("probe", MS);
            jitstat_end_own_work("watching");
        }
    }
}

static atomic_int chores_done;

static uint64_t count_to_five(void *context) {
    CHECK(context == &tier && gettid() != getpid());
    return ++chores_done % 5 ? MS : 0;
}

static uint64_t count_for_ever(void *unused) {
    (void)unused;
    chores_done++;
    return MS;
}

static void await_chores(int count) {
    while (chores_done < count)
        nap(MS);
}

static void chores(void) {
    CHECK(jitstat_start_chore(count_to_five, &tier));
    await_chores(5);
    nap(50 * MS);
    CHECK(chores_done == 5 && jitstat_start_chore(count_for_ever, NULL));
    pid_t child = fork();
    await_chores(chores_done + 5);
    jitstat_stop_chore(count_for_ever);
    int done = chores_done;
    nap(50 * MS);
    CHECK(chores_done == done && count_threads() == 2);
    if (child != 0)
        wait_for(child);
}

int main(int argc, char **argv) {
    tier = jitstat_define_tier("vm", JITSTAT_TIER_INTERPRETED);
    introduce("first");
    CHECK(argc == 2 &&
          jitstat_start_sampling_as(&(jitstat_sampling_info){when_running, when_waiting}));
    CHECK(SCENARIO(bursts) || SCENARIO(waits) || SCENARIO(idle_threads) ||
          SCENARIO(signals_blocked) || SCENARIO(signals_handled) || SCENARIO(user_changed) ||
          SCENARIO(costly_samples) || SCENARIO(costly_probes) || SCENARIO(chores) ||
          SCENARIO(recorders_lock));
    return 0;
}
