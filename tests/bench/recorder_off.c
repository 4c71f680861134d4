/* A hit and a phase with recording off, beside a bare increment. */
#include "tests/bench/recorder_measure.h"

enum { ROUNDS = 30000 };

static jitstat_phase phase;

TIMED static void phases(void) {
    for (int i = 0; i < PICKS; i++) {
        jitstat_begin(phase);
        BARRIER();
        jitstat_end(phase);
        BARRIER();
    }
}

int main(void) {
    CHECK(!jitstat_enabled());
    pick_sites();
    phase = jitstat_define_phase("phase");
    struct comparison found = compare(fast_hits, bare_increments, ROUNDS, PICKS);
    report("hit, recording off", found.measured, found.baseline, "ns", 1.5);
    found = compare(phases, bare_increments, ROUNDS, PICKS);
    report("phase begin and end, recording off", found.measured, found.baseline, "ns", 1.5);
    return 0;
}
