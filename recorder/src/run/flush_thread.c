#include "recorder/src/run/flush_thread.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "recorder/src/base/bell.h"
#include "recorder/src/base/budget.h"
#include "recorder/src/base/process.h"
#include "recorder/src/base/schedule.h"
#include "recorder/src/file/output.h"
#include "recorder/src/run/chores.h"
#include "recorder/src/run/flush.h"
#include "recorder/src/run/sampler.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/run/trace.h"
#include "recorder/src/store/samples.h"
#include "recorder/src/store/sources.h"
#include "recorder/src/store/spans.h"

enum {
    /* Resting 25 times as long as a flush took keeps it under 5% of a core, with room to spare. */
    REST_FACTOR = 25,
    /* The search for new threads keeps under 1%, and is rarer once it has found none for a while.
     */
    SEARCH_REST_FACTOR = 100,
    LIVELY_SEARCH_NS = 10 * NS_PER_MS,
    QUIET_SEARCH_NS = 40 * NS_PER_MS,
    QUIET_AFTER_NS = NS_PER_SECOND / 2,
    /* Looking for waits keeps under 2%. */
    LOOK_REST_FACTOR = 50,
    /* Waking costs more than most of a profile's jobs, so they wait for one another. */
    LEAST_REST_NS = 8 * NS_PER_MS,
    /* The least time between two checks that the host still has a thread. */
    ROLL_CALL_NS = 90 * NS_PER_MS,
};

static pthread_mutex_t reaping = PTHREAD_MUTEX_INITIALIZER;
static pthread_t handle;
static atomic_bool exists;
static atomic_bool is_ending;
static atomic_int kernel_id;
static atomic_int stop_requests;
static uint64_t interval;

/* They outlive the thread, so that stopping it often does not put flushes off. */
static struct schedule flushes;
static struct schedule searches;
static struct schedule looks;
static struct schedule roll_calls;

void flush_thread_configure(long interval_ms) {
    interval = (uint64_t)interval_ms * NS_PER_MS;
    schedule_after(&flushes, interval, 0);
    bell_ring();
}

/* Returns how long to rest. A search that is nearly due goes with a look, to save waking twice. */
static uint64_t watch_threads(void) {
    bool should_look = schedule_time_left(&looks) == 0;
    timers_excuse_self();
    budget_lap(WORK_FLUSHES);
    if (schedule_time_left(&searches) <= (should_look ? LIVELY_SEARCH_NS / 2 : 0)) {
        timers_find_threads();
        bool is_quiet = clock_age() - timers_last_new_thread() > QUIET_AFTER_NS;
        schedule_after(&searches, is_quiet ? QUIET_SEARCH_NS : LIVELY_SEARCH_NS,
                       SEARCH_REST_FACTOR * budget_lap(WORK_SAMPLES));
    }
    if (should_look) {
        uint64_t pause = state == RUNNING ? sampler_look_for_waits() : LIVELY_SEARCH_NS;
        schedule_after(&looks, pause, LOOK_REST_FACTOR * budget_lap(WORK_WAITS));
    }
    return lesser(schedule_time_left(&searches), schedule_time_left(&looks));
}

/* Needs the lock. Returns how long to rest. */
static uint64_t do_what_is_due(void) {
    if (trace_is_wanted_by_child(false))
        trace_begin_or_warn(CLAIM_BY_CHILD);
    uint64_t rest = timers_are_running() ? watch_threads() : UINT64_MAX;
    if (state == RUNNING) {
        spans_drain_filling();
        budget_lap(WORK_FLUSHES);
        samples_collect(false);
        timers_note_collection(budget_lap(WORK_SAMPLES));
    }
    if (schedule_time_left(&flushes) == 0)
        schedule_after(&flushes, interval,
                       state == RUNNING ? REST_FACTOR * flush(FLUSH_PERIODIC) : 0);
    return lesser(rest, schedule_time_left(&flushes));
}

/* It must not keep the process alive. The host's last thread ends it if that thread has called the
 * recorder, and otherwise it notices for itself. */
static void *run(void *started) {
    sem_post(started);
    kernel_id = gettid();
    prctl(PR_SET_NAME, "jitstat");
    budget_lap(WORK_FLUSHES);
    for (bool is_alone = false; !is_ending && state_is_recording() && !is_alone;) {
        if (schedule_time_left(&roll_calls) == 0) {
            schedule_after(&roll_calls, ROLL_CALL_NS, 0);
            is_alone = process_has_only_me();
        }
        uint64_t rest = chores_run();
        if (state == RUNNING)
            sources_examine(&is_ending);
        state_lock();
        if (is_alone)
            schedule_after(&flushes, 0, 0);
        rest = lesser(rest, do_what_is_due());
        flush_unlock();
        output_drain_unless(&is_ending);
        if (!is_ending && !is_alone)
            bell_wait(timers_are_running() ? greater(rest, LEAST_REST_NS) : rest);
    }
    budget_lap(WORK_FLUSHES);
    return NULL;
}

/* The thread blocks every signal, so that none meant for the host is delivered to it. It is
 * waited for because a sanitizer allocates as a thread starts, and a fork then would deadlock. */
static void start(void) {
    static sem_t started;
    sem_init(&started, 0, 0);
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int error = pthread_create(&handle, NULL, run, &started);
    while (error == 0 && sem_wait(&started) != 0) {
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    exists = error == 0;
    if (error != 0) {
        WARN("cannot start the flush thread (JITSTAT_FLUSH_MS=0 needs none): ", strerror(error),
             "; recording stops");
        state_stop_recording();
    }
}

void flush_thread_update(void) {
    bool has_work = timers_are_running() || chores_exist() ? state_is_recording()
                                                           : state == RUNNING && threads_first();
    bool wanted = has_work && interval > 0 && stop_requests <= 0;
    if (wanted && !exists) {
        start();
    } else if (!wanted && exists) {
        is_ending = true;
        bell_ring();
    }
}

void flush_thread_reap(void) {
    /* The thread gets here itself from a chore, and when, as the last, it runs the exit handlers.
     */
    if (!is_ending || kernel_id == gettid())
        return;
    struct shield shield = shield_raise();
    pthread_mutex_lock(&reaping);
    if (is_ending) {
        pthread_join(handle, NULL);
        /* The kernel counts a thread for a moment after it can be joined. */
        for (int tries = 0; tries < 10000 && process_has_thread(kernel_id); tries++)
            sched_yield();
        if (state_lock()) {
            exists = false;
            is_ending = false;
            kernel_id = 0;
            flush_thread_update(); /* it may have been wanted again meanwhile */
            state_unlock();
        }
    }
    pthread_mutex_unlock(&reaping);
    shield_lower(shield);
}

bool flush_thread_is_running(void) {
    return exists && !is_ending;
}

void flush_thread_request_stop(int change) {
    stop_requests += change;
}

void flush_thread_forget(void) {
    exists = false;
    is_ending = false;
    kernel_id = 0;
    schedule_after(&flushes, interval, 0);
    schedule_after(&searches, LIVELY_SEARCH_NS, 0);
    pthread_mutex_init(&reaping, NULL);
}
