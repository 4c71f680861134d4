#include "windows.h"

#include "activations.h"
#include "events.h"
#include "probes.h"

#include <fcntl.h>
#include <internal/pycore_ceval.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>

#define MS INT64_C(1000000)

/* A long run has hits enough, so after its first seconds the gaps are wider. */
enum { WINDOW_NS = 750 * 1000, EARLY_GAP_MS = 16, LATE_GAP_MS = 64, EARLY_WINDOWS = 300 };

/* Each flush writes every site that has moved, and a profile may be left on for days. */
enum { EARLY_FLUSH_MS = 1000, LATE_FLUSH_MS = 3000, USUAL_FLUSH_MS = 100 };

enum { SHORTEST_NAP_MS = 2, LONGEST_NAP_MS = 200, MOST_FRAMES_ADOPTED = 16 };

static _Atomic enum { STOPPED, CLOSED, REQUESTED, OPEN } state;
static _Atomic int64_t closing_time;
static _Atomic uint64_t windows_opened;
static PyInterpreterState *interpreter;
static struct lease lease;

static struct {
    pid_t process; /* 0 while there is no thread; a forked child has none either */
    pid_t id;
    pthread_t handle;
    sem_t end;
} thread;

static int64_t now(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* A window outlives its time only while few events come, as during a long call of C. */
bool windows_distort_time(void) {
    return state == OPEN && now(CLOCK_MONOTONIC) < closing_time + MS / 2;
}

/* Probes run between windows, so the hits that they disturb are not counted. */
static void close_if_due(void) {
    if (now(CLOCK_MONOTONIC) < closing_time)
        return;
    events_ignore();
    activations_drop();
    probes_attend();
    state = CLOSED;
}

static int open_window(void *Py_UNUSED(data)) {
    if (state != REQUESTED || vm_is_finalizing())
        return 0;
    closing_time = now(CLOCK_MONOTONIC) + WINDOW_NS;
    state = OPEN;
    if (++windows_opened == EARLY_WINDOWS)
        jitstat_set_flush_interval(LATE_FLUSH_MS);
    events_follow(close_if_due);
    activations_adopt(PyThreadState_Get(), MOST_FRAMES_ADOPTED);
    return 0;
}

/* Py_AddPendingCall would wait for the main thread, which may be asleep. */
static bool call_soon(int (*function)(void *)) {
    return _PyEval_AddPendingCall(interpreter, function, NULL, 0) == 0;
}

static bool has_lease_ended(void) {
    int file = open(lease.path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT;
    bool is_free = flock(file, LOCK_SH | LOCK_NB) == 0;
    close(file);
    return is_free;
}

/* Returns false when the thread is to end. */
static bool nap(int64_t nanoseconds) {
    int64_t until = now(CLOCK_MONOTONIC) + nanoseconds;
    struct timespec time = {until / (1000 * MS), until % (1000 * MS)};
    if (sem_clockwait(&thread.end, CLOCK_MONOTONIC, &time) == 0)
        return false;
    if (!lease.path || !has_lease_ended())
        return true;
    lease.end_at_once();
    return !call_soon(lease.tidy_up);
}

/* Gaps are in CPU time, or a program that mostly waits would do all its work in windows. */
static bool wait_for_work(int64_t nanoseconds) {
    int64_t used = now(CLOCK_PROCESS_CPUTIME_ID);
    int64_t due = used + nanoseconds;
    for (int64_t length = nanoseconds; used + SHORTEST_NAP_MS * MS < due;) {
        if (!nap(length))
            return false;
        int64_t before = used;
        used = now(CLOCK_PROCESS_CPUTIME_ID);
        length = used - before < MS / 4 ? Py_MIN(2 * length, LONGEST_NAP_MS * MS) : due - used;
    }
    return true;
}

static void *request_windows(void *Py_UNUSED(data)) {
    thread.id = gettid();
    for (uint64_t chance = (uint64_t)now(CLOCK_MONOTONIC);;) {
        chance = mix(chance, 0);
        int64_t gap = (windows_opened < EARLY_WINDOWS ? EARLY_GAP_MS : LATE_GAP_MS) * MS;
        if (!wait_for_work(gap / 2 + (int64_t)(chance >> 32) % gap))
            return NULL;
        if (state != CLOSED)
            continue;
        state = REQUESTED;
        if (!call_soon(open_window))
            state = CLOSED;
    }
}

/* The thread blocks every signal, so that the program's own go where they would have gone. */
void windows_resume(void) {
    if (state == STOPPED || thread.process == getpid())
        return;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sem_init(&thread.end, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread.handle, NULL, request_windows, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thread.process = error ? 0 : getpid();
    if (error)
        fprintf(stderr, "jitstat: cannot start a thread: %s; no hits are counted\n",
                strerror(error));
}

void windows_pause(void) {
    if (thread.process != getpid())
        return;
    sem_post(&thread.end);
    pthread_join(thread.handle, NULL);
    /* The kernel counts a thread for a moment after it can be joined. */
    for (int tries = 0; tries < 10000 && tgkill(thread.process, thread.id, 0) == 0; tries++)
        sched_yield();
    thread.process = 0;
}

void windows_start(struct lease new_lease) {
    lease = new_lease;
    interpreter = PyInterpreterState_Get();
    windows_opened = 0;
    jitstat_set_flush_interval(EARLY_FLUSH_MS);
    state = CLOSED;
    windows_resume();
}

void windows_stop(void) {
    windows_pause();
    if (state != STOPPED)
        jitstat_set_flush_interval(USUAL_FLUSH_MS);
    state = STOPPED;
    free(lease.path);
    lease.path = NULL;
}
