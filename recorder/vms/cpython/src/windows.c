#include "windows.h"

#include "activations.h"
#include "events.h"
#include "own_work.h"
#include "probes.h"
#include "support.h"

#include <stdatomic.h>

/* A long run has hits enough, so the gaps widen as it goes on. They are in CPU time, or a program
 * that mostly waits would do all its work in windows. */
enum {
    WINDOW_NS = 3 * MS / 4,
    FIRST_GAP_NS = 14 * MS,
    WIDEST_GAP_NS = 150 * MS,
    EARLY_WINDOWS = 40
};

static uint64_t gap;
static atomic_bool is_open;
static _Atomic uint64_t closing_time;
static uint64_t windows_opened;
static uint64_t latest_opening; /* on the process's CPU clock */

/* A window outlives its time only while few events come, as during a long call of C. */
bool windows_distort_time(void) {
    return is_open && read_clock(CLOCK_MONOTONIC) < closing_time + MS / 2;
}

/* Probes run between windows, so the hits that they disturb are not counted. */
static void close_if_due(void) {
    if (read_clock(CLOCK_MONOTONIC) < closing_time)
        return;
    own_work_begin();
    events_ignore();
    activations_drop();
    probes_attend();
    is_open = false;
    own_work_end("probes");
}

/* The CPU clock starts again in a forked child, which then wraps round to a long gap. */
bool windows_open_if_due(void) {
    uint64_t used = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (is_open || used - latest_opening < gap || !jitstat_may_probe())
        return is_open;
    latest_opening = used;
    if (++windows_opened >= EARLY_WINDOWS)
        gap = Py_MIN(gap + gap / 50, WIDEST_GAP_NS);
    events_follow(close_if_due);
    enum { MOST_FRAMES_ADOPTED = 16 };
    activations_adopt(PyThreadState_Get(), MOST_FRAMES_ADOPTED);
    closing_time = read_clock(CLOCK_MONOTONIC) + WINDOW_NS;
    is_open = true;
    return true;
}

uint64_t windows_nanoseconds(void) {
    return windows_opened * WINDOW_NS;
}

void windows_start(bool are_rare) {
    gap = are_rare ? 4 * FIRST_GAP_NS : FIRST_GAP_NS;
    windows_opened = 0;
    latest_opening = read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void windows_stop(void) {
    if (is_open && !vm_is_finalizing())
        events_ignore();
    is_open = false;
}
