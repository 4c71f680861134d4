#include "recorder/vms/ruby/polling.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include <ruby.h>
#include <ruby/debug.h>

#include "jitstat.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/samples.h"
#include "recorder/vms/ruby/stats.h"
#include "recorder/vms/ruby/suspects.h"

/* Resting 50 times as long as a poll took keeps polling to 2% of the program's time. */
enum { REST_FACTOR = 50, DEFAULT_MS = 100, LONGEST_MS = 24 * 3600 * 1000 };
enum { PATIENCE_OF_A_PROFILE = 100 };
enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

/* Held while interrupting, so that none can reach a VM that is being torn down, and so
 * that a fork finds the thread at rest. */
static pthread_mutex_t interrupting = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_on;
static atomic_bool is_due;
static atomic_uint clocks_started;
static _Atomic uint64_t last_cost;
static uint64_t interval;
static rb_postponed_job_handle_t job;
static jitstat_counter interrupts;

bool polling_is_on(void) {
    return is_on && jitstat_enabled();
}

bool polling_is_due(void) {
    return atomic_load_explicit(&is_due, memory_order_relaxed);
}

static uint64_t processor_time(void) {
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

void polling_serve(void) {
    is_due = false;
    if (!polling_is_on())
        return;
    uint64_t before = processor_time();
    suspects_record();
    stats_record();
    last_cost = processor_time() - before;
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

static void rest(void) {
    uint64_t length = REST_FACTOR * last_cost > interval ? REST_FACTOR * last_cost : interval;
    nanosleep(&(struct timespec){(time_t)(length / NS_PER_SECOND), (long)(length % NS_PER_SECOND)},
              NULL);
}

/* An interrupt makes compiled code exit, and a long loop then stays in the interpreter. So an exit
 * that happens anyway gets the first chance, and a profile, which must not be bent, waits long. */
static unsigned rests_before_interrupting(void) {
    return samples_are_on() ? PATIENCE_OF_A_PROFILE : exits_have_sites() ? 1 : 0;
}

/* After a stop and a start, the thread of the earlier recording may still be asleep. */
static void *keep_time(void *unused) {
    prctl(PR_SET_NAME, "jitstat-ruby");
    unsigned own_number = ++clocks_started;
    for (unsigned overdue = 0; polling_is_on() && own_number == clocks_started;) {
        rest();
        overdue = atomic_exchange(&is_due, true) ? overdue + 1 : 0;
        pthread_mutex_lock(&interrupting);
        if (is_on)
            suspects_record();
        if (is_on && overdue >= rests_before_interrupting())
            rb_postponed_job_trigger(job);
        pthread_mutex_unlock(&interrupting);
    }
    return unused;
}

static int start_thread_without_signals(void) {
    pthread_attr_t attributes;
    sigset_t signals;
    pthread_t thread;
    sigfillset(&signals);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_attr_setsigmask_np(&attributes, &signals);
    if (error == 0)
        error = pthread_create(&thread, &attributes, keep_time, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

static void start_clock(void) {
    if (interval == 0 || !polling_is_on())
        return;
    int error = job == POSTPONED_JOB_HANDLE_INVALID ? EBUSY : start_thread_without_signals();
    if (error != 0)
        fprintf(stderr, "jitstat: cannot poll: %s; counters are read only at marks and at exit\n",
                strerror(error));
}

/* The recorder has already warned of a bad value. */
static uint64_t read_interval(void) {
    const char *text = getenv("JITSTAT_FLUSH_MS");
    char *end = NULL;
    long milliseconds = text && *text ? strtol(text, &end, 10) : -1;
    bool is_valid = milliseconds >= 0 && milliseconds <= LONGEST_MS && *end == '\0';
    return (uint64_t)(is_valid ? milliseconds : DEFAULT_MS) * NS_PER_MS;
}

static void hold_clock(void) {
    pthread_mutex_lock(&interrupting);
}

static void release_clock(void) {
    pthread_mutex_unlock(&interrupting);
}

static void forget_clock(void) {
    release_clock();
    is_due = false;
    suspects_disown();
}

void polling_prepare(void) {
    interval = read_interval();
    interrupts = jitstat_define_counter("jitstat_interrupts");
    job = rb_postponed_job_preregister(0, serve_interrupt, NULL);
    pthread_atfork(hold_clock, release_clock, forget_clock);
}

void polling_start(void) {
    is_on = true;
    start_clock();
}

void polling_restart_in_child(void) {
    start_clock();
}

void polling_stop(void) {
    pthread_mutex_lock(&interrupting);
    is_on = false;
    pthread_mutex_unlock(&interrupting);
}
