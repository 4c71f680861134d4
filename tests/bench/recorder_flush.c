/* The share of a core that the flush thread takes with 1 million sites, 1% of them active. */
#include <pthread.h>
#include <stdatomic.h>

#include "tests/bench/recorder_measure.h"

enum { ALL_SITES = 1000000, MOST_THREADS = 8, SECONDS = 4 };

static jitstat_site sites[ALL_SITES];
static _Atomic uint64_t hits;
static atomic_int warm_threads;
static atomic_bool finished;

static void hit_every(int stride) {
    for (int nth = 0; nth < ALL_SITES; nth += stride)
        jitstat_fast(sites[nth]);
    hits += (uint64_t)(ALL_SITES / stride);
}

/* Every site is hit once, so that none of the thread's cells is still an untouched page. */
static void *work(void *unused) {
    hit_every(1);
    jitstat_flush();
    warm_threads++;
    for (; !finished; usleep(40000))
        hit_every(100);
    return unused;
}

/* All the processor time that is not the workers'. */
static double flush_ns(const pthread_t *workers, int count) {
    double time = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < count; i++) {
        clockid_t clock = 0;
        CHECK(pthread_getcpuclockid(workers[i], &clock) == 0);
        time -= read_ns(clock);
    }
    return time;
}

/* Returns the mean interval in milliseconds. */
static double measure(const char *name, int count) {
    static pthread_t workers[MOST_THREADS];
    for (int i = warm_threads; i < count; i++)
        CHECK(pthread_create(&workers[i], NULL, work, NULL) == 0);
    while (warm_threads < count)
        usleep(10000);
    uint64_t flushes = read_recording().flushes;
    double start = read_ns(CLOCK_MONOTONIC);
    double before = flush_ns(workers, count);
    sleep(SECONDS);
    double spent = flush_ns(workers, count) - before;
    double elapsed = read_ns(CLOCK_MONOTONIC) - start;
    report(name, 100 * spent / elapsed, 5, "% of a core", 1);
    finished = count == MOST_THREADS;
    for (int i = 0; finished && i < count; i++)
        pthread_join(workers[i], NULL);
    return elapsed / 1e6 / (double)(read_recording().flushes - flushes - 1);
}

int main(void) {
    start_recording();
    for (uint32_t nth = 0; nth < ALL_SITES; nth++)
        sites[nth] = define_nth_site(nth);
    double interval = measure("flush of 1 million sites, 1 thread", 1);
    report("interval at that, beside the one asked for", interval, 100, "ms", 1.05);
    measure("flush of 1 million sites, 8 threads", MOST_THREADS);
    CHECK(read_recording().counts == hits);
    return 0;
}
