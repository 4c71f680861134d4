#include "recorder/vms/ruby/polling.h"

#include <errno.h>
#include <stdatomic.h>

#include "recorder/vms/common/clock.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/internals.h"

#include <ruby/debug.h>

/* Resting 50 times as long as a poll took keeps polling to 2% of the program's time. */
enum { REST_FACTOR = 50, DEFAULT_MS = 100, LONGEST_MS = 24 * 3600 * 1000 };

static atomic_bool is_on;
static atomic_bool is_due;
static _Atomic uint64_t last_cost;
static uint64_t interval;
static unsigned rests_before_interrupting;
static void (*reader)(void);
static rb_postponed_job_handle_t job = POSTPONED_JOB_HANDLE_INVALID;
static jitstat_counter interrupts;

bool polling_is_on(void) {
    return is_on && jitstat_enabled();
}

bool polling_is_due(void) {
    return atomic_load_explicit(&is_due, memory_order_relaxed);
}

void polling_serve(void) {
    is_due = false;
    if (!polling_is_on())
        return;
    uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    jitstat_begin_own_work();
    reader();
    jitstat_end_own_work("counters");
    last_cost = read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
}

/* A collection cannot start while it is disabled, and only marking scans the stack. */
void polling_serve_in_compiled_code(const uintptr_t *pc) {
    if (!collections_are_at_rest_or_sweeping())
        return;
    int error = errno;
    frames_save_pc(pc); /* allocation tracing reads it */
    VALUE was_disabled = rb_gc_disable_no_rest();
    polling_serve();
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    errno = error;
}

static void serve_interrupt(void *unused) {
    (void)unused;
    if (polling_is_on())
        jitstat_add(interrupts, 1);
    polling_serve();
}

/* The first call comes at once, when nothing is due yet. */
static uint64_t keep_time(void *has_rested) {
    static unsigned overdue;
    if (*(bool *)has_rested) {
        overdue = atomic_exchange(&is_due, true) ? overdue + 1 : 0;
        if (overdue >= rests_before_interrupting && job != POSTPONED_JOB_HANDLE_INVALID)
            rb_postponed_job_trigger(job);
    }
    *(bool *)has_rested = true;
    return REST_FACTOR * last_cost > interval ? REST_FACTOR * last_cost : interval;
}

/* The recorder has already warned of a bad value. */
static uint64_t read_interval(void) {
    const char *text = getenv("JITSTAT_FLUSH_MS");
    char *end = NULL;
    long milliseconds = text && *text ? strtol(text, &end, 10) : -1;
    bool is_valid = milliseconds >= 0 && milliseconds <= LONGEST_MS && *end == '\0';
    return (uint64_t)(is_valid ? milliseconds : DEFAULT_MS) * MS;
}

void polling_start(void (*read_statistics)(void), unsigned patience) {
    static bool has_rested;
    reader = read_statistics;
    rests_before_interrupting = patience;
    interval = read_interval();
    interrupts = jitstat_define_counter("jitstat_interrupts");
    job = rb_postponed_job_preregister(0, serve_interrupt, NULL);
    has_rested = false;
    is_on = true;
    jitstat_start_chore(keep_time, &has_rested);
}

void polling_stop(void) {
    is_on = false;
    jitstat_stop_chore(keep_time);
}
