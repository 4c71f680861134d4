#include "recorder/src/flush_thread.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/src/clock.h"
#include "recorder/src/flush.h"
#include "recorder/src/session.h"
#include "recorder/src/spans.h"

/* Resting 25 times as long as a flush took keeps it under 5% of a core, with room to spare. */
enum { REST_FACTOR = 25, NS_PER_SECOND = 1000000000 };

enum stage { ABSENT, FLUSHING, ENDING };

static pthread_mutex_t reaping = PTHREAD_MUTEX_INITIALIZER;
static sem_t wake;
static pthread_t handle;
static _Atomic(enum stage) stage;
static atomic_int kernel_id;
static atomic_bool nudged;
static atomic_int stop_requests;
static uint64_t interval;
static uint64_t due; /* outlives the thread, so that stopping it often does not put flushes off */

void flush_thread_configure(long interval_ms) {
    due = interval = (uint64_t)interval_ms * 1000000;
    sem_init(&wake, 0, 0);
}

static void rest(uint64_t nanoseconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    nanoseconds += (uint64_t)deadline.tv_nsec;
    deadline.tv_sec += (time_t)(nanoseconds / NS_PER_SECOND);
    deadline.tv_nsec = (long)(nanoseconds % NS_PER_SECOND);
    sem_clockwait(&wake, CLOCK_MONOTONIC, &deadline);
}

static void *run(void *started) {
    sem_post(started);
    kernel_id = gettid();
    prctl(PR_SET_NAME, "jitstat");
    while (stage == FLUSHING && session_enter_if_running()) {
        uint64_t now = clock_now();
        nudged = false;
        if (now >= due) {
            uint64_t pause = REST_FACTOR * flush_all();
            due = now + (pause > interval ? pause : interval);
        } else {
            spans_drain_filling();
        }
        session_leave();
        now = clock_now();
        if (now < due)
            rest(due - now);
    }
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
    stage = FLUSHING;
    int error = pthread_create(&handle, NULL, run, &started);
    while (error == 0 && sem_wait(&started) != 0) {
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (error != 0) {
        stage = ABSENT;
        session_fail("cannot start the flush thread (JITSTAT_FLUSH_MS=0 needs none)",
                     strerror(error));
    }
}

void flush_thread_update(void) {
    bool wanted = interval > 0 && stop_requests <= 0 && threads_first() && !session_is_off();
    if (wanted && stage == ABSENT) {
        start();
    } else if (!wanted && stage == FLUSHING) {
        stage = ENDING;
        sem_post(&wake);
    }
}

static void update_if_running(void) {
    if (session_enter_if_running()) {
        flush_thread_update();
        session_leave();
    }
}

void flush_thread_reap(void) {
    int error = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&reaping);
    if (stage == ENDING) {
        pthread_join(handle, NULL);
        /* The kernel counts a thread for a moment after it can be joined. */
        for (int tries = 0; tries < 10000 && tgkill(getpid(), kernel_id, 0) == 0; tries++)
            sched_yield();
        stage = ABSENT;
    }
    pthread_mutex_unlock(&reaping);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
    update_if_running(); /* it may have been wanted again meanwhile */
}

void flush_thread_nudge(void) {
    if (stage == FLUSHING && !atomic_exchange(&nudged, true))
        sem_post(&wake);
}

void flush_thread_forget(void) {
    stage = ABSENT;
    due = interval;
    nudged = false;
    pthread_mutex_init(&reaping, NULL);
    sem_init(&wake, 0, 0);
}

void jitstat_stop_flush_thread(void) {
    stop_requests++;
    update_if_running();
    flush_thread_reap();
}

void jitstat_start_flush_thread(void) {
    stop_requests--;
    update_if_running();
}
