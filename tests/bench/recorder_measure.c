#include "tests/bench/recorder_measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/reader.h"

uint32_t picks[PICKS];
jitstat_site picked_sites[PICKS];
static int file;

void start_recording(void) {
    char path[] = "/tmp/jitstat-bench-XXXXXX";
    file = mkstemp(path);
    CHECK(!getenv("JITSTAT_TRACE") && file >= 0 && setenv("JITSTAT_TRACE", path, 1) == 0);
    CHECK(jitstat_enabled() && unlink(path) == 0);
}

/* What the recorder measures by itself, which no benchmark has counted. */
static bool is_about_the_run(uint32_t kind) {
    return kind == TRACE_CELL_CPU_TIME || kind == TRACE_CELL_RECORDER_TIME ||
           kind == TRACE_CELL_PEAK_MEMORY;
}

struct recorded read_recording(void) {
    jitstat_flush();
    struct recorded found = {0};
    struct trace_reader *reader = trace_reader_new(file);
    uint64_t last_flush = 0;
    uint32_t own_cells[16];
    size_t own_count = 0;
    for (struct trace_event event; trace_read(reader, &event) == TRACE_OK;
         found.bytes = trace_reader_offset(reader)) {
        found.edges += event.kind == TRACE_SPANS ? event.spans.size : 0;
        if (event.kind == TRACE_CELL && is_about_the_run(event.cell.kind)) {
            CHECK(own_count < sizeof own_cells / sizeof *own_cells);
            own_cells[own_count++] = event.ref;
        }
        if (event.kind != TRACE_COUNTS)
            continue;
        found.flushes += event.counts.time != last_flush;
        last_flush = event.counts.time;
        size_t counted = 0;
        for (size_t i = 0; i < event.counts.size; i++) {
            bool is_own = false;
            for (size_t own = 0; own < own_count; own++)
                is_own |= own_cells[own] == event.counts.items[i].cell;
            counted += !is_own;
            found.counts += is_own ? 0 : event.counts.items[i].value;
        }
        if (counted == 0)
            found.cpu_time_bytes += trace_reader_offset(reader) - found.bytes;
    }
    trace_reader_free(reader);
    return found;
}

jitstat_site define_nth_site(uint32_t nth) {
    jitstat_method method = jitstat_define_method("bench.vm", nth / 64, "method", 1);
    return jitstat_define_site(method, nth % 64, "LOAD_ATTR", 1);
}

void pick_sites(void) {
    for (uint32_t nth = 0; nth < SITES; nth++)
        define_nth_site(nth);
    for (int i = 0; i < PICKS; i++) {
        picks[i] = (uint32_t)(random() % SITES);
        picked_sites[i] = define_nth_site(picks[i]);
    }
}

/* A site has a fast and a slow count side by side, so the bare cells are laid out in pairs too. */
TIMED void bare_increments(void) {
    static _Thread_local struct { uint64_t fast, slow; } own[SITES];
    __typeof__(&own[0]) cells = own;
    __asm__("" : "+r"(cells));
    for (int i = 0; i < PICKS; i++) {
        cells[picks[i]].fast++;
        BARRIER();
    }
}

TIMED void fast_hits(void) {
    for (int i = 0; i < PICKS; i++) {
        jitstat_fast(picked_sites[i]);
        BARRIER();
    }
}

double read_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

double resident_mb(void) {
    char line[128];
    double kilobytes = 0;
    FILE *figures = fopen("/proc/self/smaps_rollup", "r");
    while (figures && fgets(line, sizeof line, figures))
        if (strncmp(line, "Rss:", 4) == 0)
            kilobytes = strtod(line + 4, NULL);
    CHECK(figures && fclose(figures) == 0 && kilobytes > 0);
    return kilobytes * 1024 / 1e6;
}

static double least(double best, void (*run)(void), double items) {
    double before = read_ns(CLOCK_MONOTONIC);
    run();
    double each = (read_ns(CLOCK_MONOTONIC) - before) / items;
    return each < best ? each : best;
}

struct comparison compare(void (*measured)(void), void (*baseline)(void), int rounds,
                          double items) {
    struct comparison best = {INFINITY, INFINITY};
    for (int round = 0; round < rounds; round++) {
        best.baseline = least(best.baseline, baseline, items);
        best.measured = least(best.measured, measured, items);
    }
    return best;
}

void report(const char *work, double measured, double baseline, const char *unit, double target) {
    printf("%s\t%.3f\t%.3f\t%s\t%g\n", work, measured, baseline, unit, target);
    fflush(stdout);
}
