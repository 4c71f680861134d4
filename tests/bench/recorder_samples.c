/* What a sample costs in the handler, and what the sampler costs a busy thread in all. */
#include "tests/bench/recorder_measure.h"

enum { DEPTH = 30, STACKS = 1000, ROUNDS = 300, BUSY_ROUNDS = 3 };

static jitstat_tier tier;

TIMED static void add_samples(void) {
    for (int i = 0; i < STACKS; i++)
        jitstat_add_sample(picked_sites + i, DEPTH, tier, 1);
}

static jitstat_sample_result take(jitstat_sample *sample) {
    for (; sample->depth < DEPTH; sample->depth++)
        sample->stack[sample->depth] = picked_sites[sample->depth];
    sample->tier = tier;
    return JITSTAT_SAMPLE_TAKEN;
}

/* The CPU time of the whole process for each second that this thread spends in its own code. A gap
 * between two reads of the clock is time in a handler if the thread's CPU clock saw it too. */
static double cost_of_a_busy_second(void) {
    double process = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    double start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    double own = 0;
    for (double last = start, now = start; now - start < 1e9; last = now) {
        now = read_ns(CLOCK_THREAD_CPUTIME_ID);
        own += now - last < 2000 ? now - last : 0;
    }
    return (read_ns(CLOCK_PROCESS_CPUTIME_ID) - process) / own;
}

static double least_cost(void) {
    double least = cost_of_a_busy_second();
    for (int round = 1; round < BUSY_ROUNDS; round++) {
        double cost = cost_of_a_busy_second();
        least = cost < least ? cost : least;
    }
    return least;
}

int main(void) {
    start_recording();
    pick_sites();
    tier = jitstat_define_tier("vm", JITSTAT_TIER_INTERPRETED);
    double fresh = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        jitstat_flush();
        double before = read_ns(CLOCK_MONOTONIC);
        add_samples();
        double each = (read_ns(CLOCK_MONOTONIC) - before) / STACKS;
        fresh = each < fresh ? each : fresh;
    }
    report("`jitstat_add_sample` with 30 frames, a new stack", fresh, 200, "ns", 1);
    report("the same, a stack seen since the last flush",
           compare(add_samples, bare_increments, ROUNDS, STACKS).measured, 200, "ns", 1);
    CHECK(read_recording().counts == UINT64_C(4) * ROUNDS * STACKS);

    double plain = least_cost();
    CHECK(jitstat_start_sampling(take, NULL));
    report("a busy thread with the sampler on, 30 frames", least_cost(), plain, "s of CPU", 1.03);
    return 0;
}
