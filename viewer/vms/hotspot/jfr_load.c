/* CPU time from jdk.CPULoad, for a file that came without the kernel's clocks.
 *
 * The JVM gives its share of all the CPUs that are online, but counts only those that the machine
 * could have. On Linux each share is a fraction of the hundredths of a second that the online CPUs
 * went through, so the denominators tell how many there are. */
#include <math.h>

#include "viewer/vms/hotspot/jfr_run.h"

enum {
    MOST_CPUS = 64 * 1024,
    MOST_DENOMINATOR = 2000, /* a float cannot tell larger ones apart */
    FEWEST_FRACTIONS = 4,
    NS_PER_JIFFY = 10 * 1000 * 1000
};

struct census {
    struct jfr_run *run;
    struct trace_optional time;
    uint64_t fractions;
    bool is_unclear;
    double cpus; /* the most that a denominator implies; a fraction may have been reduced */
};

/* By continued fractions. 0 if there is no small one. */
static double denominator_of(double share) {
    double rest = share;
    for (double before = 0, denominator = 1; denominator <= MOST_DENOMINATOR;) {
        if (fabs(share * denominator - round(share * denominator)) <= share * denominator * 0x1p-23)
            return denominator;
        rest = 1 / (rest - floor(rest));
        double next = floor(rest) * denominator + before;
        before = denominator;
        denominator = next;
    }
    return 0;
}

static void count_cpus(void *context, struct jfr_value event) {
    static const char *const shares[] = {"jvmUser", "jvmSystem"};
    struct census *census = context;
    uint64_t time = jfr_start(census->run, event);
    bool has_interval =
        census->time.known && time >= census->time.value + 5 * (uint64_t)NS_PER_JIFFY;
    for (size_t i = 0; has_interval && i < G_N_ELEMENTS(shares); i++) {
        double denominator = denominator_of(jfr_fraction(event, shares[i]));
        census->is_unclear |= denominator == 0;
        census->fractions += denominator > 4;
        census->cpus =
            MAX(census->cpus, denominator * NS_PER_JIFFY / (double)(time - census->time.value));
    }
    census->time = trace_known(time);
}

static void read_possible_cpus(void *context, struct jfr_value event) {
    ((struct jfr_run *)context)->cpus = MIN((uint64_t)jfr_number(event, "hwThreads"), MOST_CPUS);
}

static void read_load(void *context, struct jfr_value event) {
    struct jfr_run *run = context;
    uint64_t time = jfr_start(run, event);
    double share = jfr_fraction(event, "jvmUser") + jfr_fraction(event, "jvmSystem");
    double cpus = (double)(run->online_cpus ? MIN(run->online_cpus, run->cpus) : run->cpus);
    if (run->load_time.known && time > run->load_time.value) {
        uint64_t used = (uint64_t)MIN(share * cpus * (double)(time - run->load_time.value),
                                      (double)TRACE_MAX_TIME);
        output_add_time(run->output, time, TRACE_CELL_CPU_TIME, NULL, used);
        run->cpu = saturating_add(run->cpu, used);
    }
    run->load_time = trace_known(MAX(time, run->load_time.value));
}

void jfr_load_read(struct jfr_run *run, const struct jfr_chunk *chunk) {
    struct census census = {run};
    jfr_each_event(chunk, "jdk.CPUInformation", read_possible_cpus, run);
    jfr_each_event(chunk, "jdk.CPULoad", count_cpus, &census);
    if (!census.is_unclear && census.fractions >= FEWEST_FRACTIONS)
        run->online_cpus = MAX(run->online_cpus, (uint64_t)MAX(round(census.cpus), 1));
    jfr_each_event(chunk, "jdk.CPULoad", read_load, run);
}
