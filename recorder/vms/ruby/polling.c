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
#include "recorder/vms/ruby/stats.h"

/* Resting 50 times as long as a poll took keeps polling to 2% of the program's time. */
enum { REST_FACTOR = 50, DEFAULT_MS = 100, LONGEST_MS = 24 * 3600 * 1000 };
enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

/* Held while interrupting, so that none can reach a VM that is being torn down. */
static pthread_mutex_t interrupting = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_on;
static atomic_bool is_due;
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

/* Flushing at once gives the counts the time at which they were read. */
void polling_serve(void) {
    is_due = false;
    if (!polling_is_on())
        return;
    uint64_t before = processor_time();
    stats_record();
    last_cost = processor_time() - before;
    jitstat_flush();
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

/* An interrupt makes compiled code exit, so an exit that happens anyway gets the first chance. */
static void *keep_time(void *unused) {
    prctl(PR_SET_NAME, "jitstat-ruby");
    while (polling_is_on()) {
        rest();
        bool is_overdue = atomic_exchange(&is_due, true);
        pthread_mutex_lock(&interrupting);
        if (is_on && (is_overdue || !exits_have_sites()))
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

static void forget_clock(void) {
    pthread_mutex_init(&interrupting, NULL);
    is_due = false;
}

void polling_start(void) {
    interval = read_interval();
    interrupts = jitstat_define_counter("jitstat_interrupts");
    job = rb_postponed_job_preregister(0, serve_interrupt, NULL);
    pthread_atfork(NULL, NULL, forget_clock);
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
