/* Memory and trace for generated code that is run once and retired, and a hit once stopped. */
#include "tests/bench/recorder_measure.h"

enum { FEW = 100000, MANY = 1000000, SITES_EACH = 6, ROUNDS = 30000 };

static void generate(uint64_t first, uint64_t end) {
    for (uint64_t id = first; id < end; id++) {
        char name[32];
        snprintf(name, sizeof name, "f%llu", (unsigned long long)id);
        jitstat_method method = jitstat_define_method("<string>", id, name, 1);
        for (uint32_t index = 0; index < SITES_EACH; index++)
            jitstat_slow(jitstat_define_site(method, index, "LOAD_ATTR", 1));
        jitstat_retire(method);
    }
}

int main(void) {
    double before = resident_mb();
    start_recording();
    generate(0, FEW);
    double memory = resident_mb() - before;
    double bytes = (double)read_recording().bytes;
    generate(FEW, MANY);
    report("memory after 1 million retired methods, beside 100,000", resident_mb() - before, memory,
           "MB", 1.1);
    struct recorded all = read_recording();
    report("the trace of those", (double)all.bytes / 1e6, bytes / 1e6, "MB", 1.1);
    CHECK(all.counts == (uint64_t)MANY * SITES_EACH);

    pick_sites();
    fast_hits();
    jitstat_stop();
    struct comparison found = compare(fast_hits, bare_increments, ROUNDS, PICKS);
    report("hit, recording stopped", found.measured, found.baseline, "ns", 1.5);
    return 0;
}
