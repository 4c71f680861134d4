#include "recorder/src/clock.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "jitstat.h"

static bool uses_cycles;
static uint64_t start_monotonic;
static uint64_t start_unix;
static uint64_t origin; /* of jitstat_now, which a fork must not turn back */

static uint64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The kernel keeps time by the counter only while it is steady and agrees across cores. */
static bool kernel_trusts_cycles(void) {
    char name[32] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, name, sizeof name - 1);
    close(file);
    return size > 0 && jitstat_ticks_() != 0 &&
           (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
}

void clock_restart(void) {
    start_unix = read_clock(CLOCK_REALTIME);
    start_monotonic = read_clock(CLOCK_MONOTONIC);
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
    return read_clock(CLOCK_MONOTONIC) - start_monotonic;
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

uint64_t jitstat_now(void) {
    return jitstat_enabled() ? read_clock(CLOCK_MONOTONIC) - origin : 0;
}
