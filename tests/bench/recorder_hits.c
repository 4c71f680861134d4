/* A hit, and a type seen again, over 4,096 sites at random, beside a bare increment. */
#include <pthread.h>

#include "tests/bench/recorder_measure.h"

enum { ROUNDS = 30000 };

static pthread_barrier_t together;
static jitstat_type types[SITES];

static void *compare_hits(void *result) {
    pthread_barrier_wait(&together);
    *(struct comparison *)result = compare(fast_hits, bare_increments, ROUNDS, PICKS);
    return NULL;
}

TIMED static void see_types(void) {
    for (int i = 0; i < PICKS; i++)
        jitstat_saw_type(picked_sites[i], types[picks[i]]);
}

int main(void) {
    start_recording();
    pick_sites();
    struct comparison one = compare(fast_hits, bare_increments, ROUNDS, PICKS);
    report("hit, 1 thread", one.measured, one.baseline, "ns", 1.5);

    pthread_t thread;
    struct comparison other;
    pthread_barrier_init(&together, NULL, 2);
    CHECK(pthread_create(&thread, NULL, compare_hits, &other) == 0);
    compare_hits(&one);
    pthread_join(thread, NULL);
    report("hit, 2 threads", (one.measured + other.measured) / 2,
           (one.baseline + other.baseline) / 2, "ns", 1.5);

    for (int site = 0; site < SITES; site++)
        types[site] =
            jitstat_define_type((char[]){(char)('A' + site % 26), 0}, 0, (jitstat_type){0});
    one = compare(see_types, bare_increments, ROUNDS, PICKS);
    report("type at a monomorphic site", one.measured, one.baseline, "ns", 10);
    CHECK(read_recording().counts == UINT64_C(4) * ROUNDS * PICKS);
    return 0;
}
