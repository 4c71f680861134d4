/* A phase's begin and end, beside two reads of the cycle counter and two stores. */
#include "tests/bench/recorder_measure.h"

/* A burst fits in a thread's ring. A sustained round goes round it 15 times. */
enum { BURST = 2000, BURSTS = 2000, SUSTAINED = 500000, SUSTAINED_ROUNDS = 30, SLOTS = 64 * 1024 };

static jitstat_phase phase;
static int pairs;

TIMED static void phases(void) {
    for (int i = pairs; i > 0; i--) {
        jitstat_begin(phase);
        BARRIER();
        jitstat_end(phase);
        BARRIER();
    }
}

TIMED static void bare_reads(void) {
    static volatile uint64_t slots[SLOTS];
    for (unsigned i = 2 * (unsigned)pairs; i > 0; i -= 2) {
        slots[i % SLOTS] = jitstat_ticks_();
        slots[i % SLOTS + 1] = jitstat_ticks_();
    }
    (void)slots[0];
}

int main(void) {
    start_recording();
    phase = jitstat_define_phase("phase");
    pairs = BURST;
    struct comparison found = compare(phases, bare_reads, BURSTS, pairs);
    report("phase begin and end, in bursts", found.measured, found.baseline, "ns", 1.25);
    pairs = SUSTAINED;
    found = compare(phases, bare_reads, SUSTAINED_ROUNDS, pairs);
    report("phase begin and end, sustained", found.measured, found.baseline, "ns", 1.5);
    CHECK(read_recording().edges == 2 * (BURST * BURSTS + SUSTAINED * SUSTAINED_ROUNDS));
    return 0;
}
