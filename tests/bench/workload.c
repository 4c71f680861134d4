/* workload EVENTS [SITES]: the same nested phases for jitstat, uftrace (built with -pg) and LTTng.
 * Prints the nanoseconds for one begin and end. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "jitstat.h"

enum { PHASES = 4, SITES_IN_A_METHOD = 20, FLUSHES = 3 };

#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "workload_tracepoints.h"
#define BEGIN(index) lttng_ust_tracepoint(workload, begin, index)
#define END(index) lttng_ust_tracepoint(workload, end, index)
#else
#define BEGIN(index) jitstat_begin(phases[index])
#define END(index) jitstat_end(phases[index])
#endif

static jitstat_phase phases[PHASES];

#define PHASE(name, index, body)                                                                   \
    __attribute__((noinline)) static void name(void) {                                             \
        BEGIN(index);                                                                              \
        body;                                                                                      \
        END(index);                                                                                \
        __asm__ volatile("");                                                                      \
    }

PHASE(scan, 3, (void)0)
PHASE(parse, 2, scan())
PHASE(emit, 1, (void)0)
PHASE(compile, 0, (parse(), emit()))

static void count_sites(uint32_t count) {
    static const char *const bytecodes[] = {"LOAD", "STORE", "ADD", "CALL", "JUMP"};
    for (int flush = 0; flush < FLUSHES; flush++) {
        jitstat_method method = {0};
        for (uint32_t i = 0; i < count; i++) {
            if (i % SITES_IN_A_METHOD == 0) {
                char name[32];
                snprintf(name, sizeof name, "method_%u", i / SITES_IN_A_METHOD);
                method = jitstat_define_method("workload.x", i, name, i + 1);
            }
            jitstat_add_hits(
                jitstat_define_site(method, i % SITES_IN_A_METHOD, bytecodes[i % 5], i + 1),
                i * 2654435761U >> 16, i % 7);
        }
        jitstat_flush();
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int count, char **arguments) {
    static const char *const names[PHASES] = {"compile", "emit", "parse", "scan"};
    long rounds = count > 1 ? strtol(arguments[1], NULL, 10) / (2 * PHASES) : 0;
    for (int i = 0; i < PHASES; i++)
        phases[i] = jitstat_define_phase(names[i]);
    count_sites(count > 2 ? (uint32_t)strtoul(arguments[2], NULL, 10) : 0);
    double start = now();
    for (long round = 0; round < rounds; round++)
        compile();
    printf("%f\n", rounds > 0 ? (now() - start) / (double)(rounds * PHASES) : 0);
    return 0;
}
