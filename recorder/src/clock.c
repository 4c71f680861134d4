#include "recorder/src/clock.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "jitstat.h"

static bool uses_cycles;
static uint64_t start_monotonic;
static uint64_t start_unix;
static struct clock_anchor first;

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

/* The tightest of a few tries, since the thread may be preempted between the two reads. */
static struct clock_anchor read_both(void) {
    struct clock_anchor best = {.ns_per_tick = 1};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = jitstat_ticks_();
        uint64_t time = clock_now();
        uint64_t width = jitstat_ticks_() - before;
        if (width < tightest) {
            tightest = width;
            best.ticks = before + width / 2;
            best.time = (int64_t)time;
        }
    }
    return best;
}

void clock_restart(void) {
    start_unix = read_clock(CLOCK_REALTIME);
    start_monotonic = read_clock(CLOCK_MONOTONIC);
    if (uses_cycles)
        first = read_both();
}

void clock_start(void) {
    uses_cycles = kernel_trusts_cycles();
    clock_restart();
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

struct clock_anchor clock_anchor(void) {
    if (!uses_cycles) {
        uint64_t now = clock_now();
        return (struct clock_anchor){now, (int64_t)now, 1};
    }
    struct clock_anchor anchor = read_both();
    if (anchor.ticks > first.ticks)
        anchor.ns_per_tick =
            (double)(anchor.time - first.time) / (double)(anchor.ticks - first.ticks);
    return anchor;
}

uint64_t jitstat_now(void) {
    return jitstat_enabled() ? clock_now() : 0;
}
