/* Bytes of trace for a phase event at several spacings, and for few hits and many. */
#include "tests/bench/recorder_measure.h"

static void measure_phases(const char *work, int events, long gap_ns, double most) {
    jitstat_phase phase = jitstat_define_phase("phase");
    struct recorded before = read_recording();
    for (int i = 0; i < events; i++) {
        (i % 2 ? jitstat_end : jitstat_begin)(phase);
        if (gap_ns > 0)
            nanosleep(&(struct timespec){.tv_nsec = gap_ns}, NULL);
    }
    struct recorded after = read_recording();
    CHECK(after.edges - before.edges == (uint64_t)events);
    uint64_t bytes = after.bytes - before.bytes - (after.cpu_time_bytes - before.cpu_time_bytes);
    report(work, (double)bytes / events, most, "bytes", 1);
}

/* One flush. A count's own width is all that may grow. */
static double bytes_for_hits(uint64_t each) {
    uint64_t before = read_recording().bytes;
    for (uint32_t nth = 0; nth < SITES; nth++) {
        jitstat_site site = define_nth_site(nth);
        for (uint64_t hit = 0; hit < each; hit++)
            jitstat_fast(site);
    }
    return (double)(read_recording().bytes - before);
}

int main(void) {
    start_recording();
    measure_phases("phase event, back to back", 2000000, 0, 3);
    measure_phases("phase event, 0.1 ms apart", 4000, 100000, 6);
    measure_phases("phase event, 1 ms apart", 1000, 1000000, 6);
    measure_phases("phase event, 10 ms apart", 100, 10000000, 6);
    measure_phases("phase event, 150 ms apart", 10, 150000000, 6);

    pick_sites();
    jitstat_stop_flush_thread();
    double few = bytes_for_hits(500);
    report("flush of 200 million hits, beside 2 million", bytes_for_hits(50000), few, "bytes",
           1.01);
    return 0;
}
