#include "recorder/src/base/clock.h"

#include <string.h>

#include "jitstat.h"
#include "recorder/src/base/descriptors.h"

static bool uses_cycles;
static _Atomic uint64_t start_monotonic;
static uint64_t start_unix;
static uint64_t origin;

uint64_t clock_read(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* The kernel keeps time by the counter only while it is steady and agrees across cores. */
static bool kernel_trusts_cycles(void) {
    char name[32];
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", name,
                    sizeof name);
    return jitstat_ticks_() != 0 &&
           (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
}

void clock_restart(void) {
    start_unix = clock_read(CLOCK_REALTIME);
    start_monotonic = clock_read(CLOCK_MONOTONIC);
}

void clock_start(void) {
    uses_cycles = kernel_trusts_cycles();
    clock_restart();
    origin = start_monotonic;
}

uint64_t clock_start_unix(void) {
    return start_unix;
}

uint64_t clock_now(void) {
    return less(clock_read(CLOCK_MONOTONIC), start_monotonic);
}

uint64_t clock_age(void) {
    return less(clock_read(CLOCK_MONOTONIC), origin);
}

bool clock_uses_cycles(void) {
    return uses_cycles;
}

uint64_t clock_ticks(void) {
    return uses_cycles ? jitstat_ticks_() : clock_now();
}

/* The tightest of a few tries, since the thread may be preempted between the reads. */
struct clock_point clock_point(void) {
    uint64_t now = clock_now();
    struct clock_point best = {now, now};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; uses_cycles && attempt < 3; attempt++) {
        uint64_t before = jitstat_ticks_();
        uint64_t time = clock_now();
        uint64_t width = jitstat_ticks_() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct clock_point){before + width / 2, time};
        }
    }
    return best;
}

struct clock_line clock_line_from(struct clock_point from) {
    struct clock_point to = clock_point();
    /* A counter that started again, as some do on waking, leaves only this moment to go by. */
    if (to.ticks <= from.ticks || to.time < from.time)
        return (struct clock_line){to, 0, (int64_t)to.time};
    double slope = (double)(to.time - from.time) / (double)(to.ticks - from.ticks);
    return (struct clock_line){from, slope, (int64_t)to.time};
}
