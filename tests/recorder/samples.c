/* Samples that the VM adds itself. tests/hosts/sampling.c has those of the sampler. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(samples);

static jitstat_tier tier;
static jitstat_site sites[1000];

static void define_sites(void) {
    tier = jitstat_define_tier("vm", JITSTAT_TIER_INTERPRETED);
    for (uint32_t i = 0; i < 1000; i++)
        sites[i] = site_of("f", i);
}

Test(samples, are_kept_by_site_callers_and_tier) {
    define_sites();
    jitstat_tier gc = jitstat_define_tier("gc", JITSTAT_TIER_GC);
    jitstat_add_sample(sites, 3, tier, 10);
    jitstat_add_sample((jitstat_site[]){{0}, sites[0], sites[1], {0}, sites[2]}, 5, tier, 20);
    jitstat_add_sample(sites, 3, gc, 400);
    jitstat_add_sample(sites, 1, tier, 5000);
    jitstat_add_sample(NULL, 0, gc, 60000);
    jitstat_add_sample(sites, 3, (jitstat_tier){0}, 1);
    jitstat_add_lost_sample(7);
    ASSERT_NUMBER(total("time f:0 vm f:1<f:2 ns sampled"), 30);
    ASSERT_NUMBER(total("samples f:0 vm f:1<f:2 sampled"), 2);
    ASSERT_NUMBER(total("time f:0 gc f:1<f:2 ns sampled"), 400);
    ASSERT_NUMBER(total("time f:0 vm ns sampled"), 5000);
    ASSERT_NUMBER(total("time gc ns sampled"), 60000);
    ASSERT_NUMBER(total("time *"), 65430);
    ASSERT_NUMBER(total("lost time ns"), 7);
    ASSERT_NUMBER(total("lost samples"), 1);
    cr_assert(strstr(definitions(), "tier gc 3\n"));
}

Test(samples, a_deep_stack_keeps_its_innermost_512_and_is_marked) {
    define_sites();
    jitstat_add_sample(sites, 512, tier, 1);
    jitstat_add_sample(sites, 513, tier, 20);
    jitstat_add_sample(sites, 1000, tier, 300);
    ASSERT_NUMBER(total("time f:0 vm f:1<*<f:511 ns sampled"), 1);
    ASSERT_NUMBER(total("time f:0 vm f:1<*<f:511 ns sampled other"), 320);
}

Test(samples, stacks_past_the_limit_keep_their_site_and_the_total) {
    define_sites();
    for (int i = 0; i < 300000; i++) {
        jitstat_add_sample((jitstat_site[]){sites[i % 2], sites[i % 1000], sites[i / 1000]}, 3,
                           tier, 2);
        if (i % 50000 == 0)
            jitstat_flush();
    }
    uint64_t cut = total("time f:? vm ns sampled other");
    cr_assert(cut >= 2 * (300000 - 262144) && cut < 2 * 40000);
    ASSERT_NUMBER(total("time *"), 600000);
}

Test(samples, a_burst_of_few_stacks_loses_none) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    define_sites();
    for (int i = 0; i < 1000000; i++)
        jitstat_add_sample(sites + i % 100, 30, tier, 3);
    ASSERT_NUMBER(total("time *"), 3000000);
    ASSERT_NUMBER(total("lost *"), 0);
}

Test(samples, those_that_find_no_room_are_counted_as_lost) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    define_sites();
    static jitstat_site stack[512];
    for (int i = 0; i < 10000; i++) {
        stack[0] = sites[i % 100];
        stack[1] = sites[i / 100];
        jitstat_add_sample(stack, 512, tier, 3);
    }
    uint64_t lost = total("lost samples");
    cr_assert(lost > 0 && lost < 7000);
    ASSERT_NUMBER(total("lost time ns"), 3 * lost);
    ASSERT_NUMBER(total("samples *"), 10000 - lost);
}

static _Atomic uint64_t added_in_handler;

static void on_alarm(int number) {
    (void)number;
    jitstat_add_sample(sites + 1, 5, tier, 1); /* NOLINT(bugprone-signal-handler): it is safe */
    added_in_handler++;
}

static void *add_and_flush(void *unused) {
    for (int i = 0; i < 100000; i++) {
        jitstat_add_sample(sites + i % 500, 4, tier, 1);
        if (i % 1000 == 0)
            jitstat_flush();
    }
    return unused;
}

Test(samples, are_exact_under_threads_and_signals) {
    define_sites();
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_t other;
    cr_assert_eq(pthread_create(&other, NULL, add_and_flush, NULL), 0);
    add_and_flush(NULL);
    pthread_join(other, NULL);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    cr_assert_gt(added_in_handler, 0);
    ASSERT_NUMBER(total("time *"), 200000 + added_in_handler);
}

static uint64_t read_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

Test(samples, elapsed_time_and_the_traces_are_cpu_time) {
    uint64_t process_before = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    cr_assert(jitstat_enabled());
    uint64_t before = read_ns(CLOCK_THREAD_CPUTIME_ID);
    ASSERT_NUMBER(jitstat_cpu_elapsed(), 0);
    uint64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < start + 20000000)
        continue;
    uint64_t elapsed = jitstat_cpu_elapsed();
    cr_assert(elapsed >= 20000000 && elapsed <= read_ns(CLOCK_THREAD_CPUTIME_ID) - before);
    uint64_t in_trace = total("cpu ns");
    cr_assert(in_trace >= elapsed &&
              in_trace <= read_ns(CLOCK_PROCESS_CPUTIME_ID) - process_before);
}
