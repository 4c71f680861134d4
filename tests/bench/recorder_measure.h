/* What the recorder's benchmarks share. Each records to a temporary file of its own, so run it
 * without JITSTAT_TRACE. A count that is wrong in the trace gives status 1. */
#ifndef TESTS_BENCH_RECORDER_MEASURE_H
#define TESTS_BENCH_RECORDER_MEASURE_H

#include <time.h>

#include "jitstat.h"
#include "tests/hosts/check.h"

enum { SITES = 4096, PICKS = 16 * 1024 };

/* Keeps the compiler from merging the turns of a loop, as a VM's own work between hits would. */
#define BARRIER() __asm__ volatile("" ::: "memory")

/* Aligned, so that where the linker happens to put a loop does not favour one side. */
#define TIMED __attribute__((noinline, aligned(64)))

void start_recording(void);

/* Flushes, and reads the whole trace. */
struct recorded {
    uint64_t bytes;
    uint64_t cpu_time_bytes; /* of flushes that hold nothing else */
    uint64_t counts;         /* but for CPU time */
    uint64_t edges;
    uint64_t flushes;
};
struct recorded read_recording(void);

jitstat_site define_nth_site(uint32_t nth);

/* Fills `picks` with random numbers below SITES, and `picked_sites` with those sites. */
void pick_sites(void);
extern uint32_t picks[PICKS];
extern jitstat_site picked_sites[PICKS];

/* Both do PICKS of them. */
void bare_increments(void);
void fast_hits(void);

double read_ns(clockid_t clock);
double resident_mb(void);

/* Runs the two in turn, and gives the nanoseconds for one of the `items` in the best round of each.
 * Other load on the machine only ever adds time. */
struct comparison {
    double measured;
    double baseline;
};
struct comparison compare(void (*measured)(void), void (*baseline)(void), int rounds, double items);

void report(const char *work, double measured, double baseline, const char *unit, double target);

#endif
