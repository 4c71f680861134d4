#include "recorder/src/session.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/src/cells.h"
#include "recorder/src/clock.h"
#include "recorder/src/flush.h"
#include "recorder/src/flush_thread.h"
#include "recorder/src/gauges.h"
#include "recorder/src/gc.h"
#include "recorder/src/output.h"
#include "recorder/src/spans.h"
#include "recorder/src/threads.h"
#include "recorder/src/watches.h"

/* A FORKED child opens its file only when it first records, so fork and exec leaves none. */
enum state { UNDECIDED, RUNNING, FORKED, OFF };

enum { DEFAULT_FLUSH_MS = 100, LONGEST_FLUSH_MS = 24 * 3600 * 1000, CRASH_WAIT_MS = 1000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(enum state) state;
static _Atomic pid_t owner; /* 0 until a recording starts */
static bool wants_detail = true;
static char *description[2];

static THREAD_LOCAL struct {
    volatile bool inside; /* from before taking the lock until after giving it up */
    volatile bool has_lock;
    bool locked_for_fork;
    int error;
    int cancel_state;
} caller;

static bool lock(void) {
    if (caller.inside)
        return false;
    caller.inside = true;
    caller.error = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    pthread_mutex_lock(&mutex);
    caller.has_lock = true;
    return true;
}

void session_leave(void) {
    caller.has_lock = false;
    pthread_mutex_unlock(&mutex);
    errno = caller.error;
    caller.inside = false;
    pthread_setcancelstate(caller.cancel_state, NULL);
}

bool session_is_off(void) {
    return state == OFF;
}

bool session_wants_detail(void) {
    return wants_detail;
}

void session_warn(const char *what, const char *cause) {
    output_warn((const char *[]){what, ": ", cause, NULL});
}

void session_fail(const char *what, const char *cause) {
    if (atomic_exchange(&state, OFF) != OFF)
        output_warn((const char *[]){what, ": ", cause, "; recording stops", NULL});
    flush_thread_update();
}

void session_give_up(const char *cause) {
    if (state == RUNNING)
        flush_all();
    session_fail(output_path(), cause);
}

void *session_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        session_give_up(strerror(ENOMEM));
    return memory;
}

/* The old array is freed last, so that a crash flush never finds a dangling one. */
bool session_grow(void *pointer, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity)
        return true;
    size_t grown = *capacity ? *capacity : 64;
    while (grown < wanted)
        grown *= 2;
    void *larger = session_allocate(grown * item_size);
    if (!larger)
        return false;
    void *old = NULL;
    memcpy(&old, pointer, sizeof old);
    if (old)
        memcpy(larger, old, *capacity * item_size);
    memcpy(pointer, &larger, sizeof larger);
    *capacity = grown;
    CRASH_FENCE();
    free(old);
    return true;
}

static void before_fork(void) {
    caller.locked_for_fork = lock();
    if (caller.locked_for_fork && state == RUNNING && this_thread)
        spans_drain(this_thread);
}

static void after_fork_in_parent(void) {
    if (caller.locked_for_fork)
        session_leave();
}

static void after_fork_in_child(void) {
    output_abandon();
    flush_thread_forget();
    gc_forget();
    if (state != OFF)
        state = caller.locked_for_fork ? FORKED : OFF;
    if (!caller.locked_for_fork)
        return;
    owner = getpid();
    clock_restart();
    threads_detach_after_fork();
    watches_rebase();
    session_leave();
}

static long read_flush_interval(void) {
    const char *text = secure_getenv("JITSTAT_FLUSH_MS");
    if (!text || !*text)
        return DEFAULT_FLUSH_MS;
    char *end = NULL;
    long milliseconds = strtol(text, &end, 10);
    if (*end == '\0' && milliseconds >= 0 && milliseconds <= LONGEST_FLUSH_MS)
        return milliseconds;
    session_warn("JITSTAT_FLUSH_MS", "not a number from 0 to 86400000; using 100");
    return DEFAULT_FLUSH_MS;
}

static bool read_level(void) {
    const char *text = secure_getenv("JITSTAT_LEVEL");
    if (text && (strcasecmp(text, "basic") == 0 || strcmp(text, "1") == 0))
        return false;
    if (text && *text && strcasecmp(text, "detailed") != 0 && strcmp(text, "2") != 0)
        session_warn("JITSTAT_LEVEL", "neither basic nor detailed; using detailed");
    return true;
}

static void write_description(void) {
    struct trace_writer *writer = description[0] && description[1] ? flush_borrow_writer() : NULL;
    if (!writer)
        return;
    trace_write(writer, &(struct trace_event){.kind = TRACE_DESCRIPTION,
                                              .description = {trace_text_of(description[0]),
                                                              trace_text_of(description[1])}});
    flush_return_writer();
}

static void open_trace(bool forked) {
    if (!output_open(forked))
        return;
    state = RUNNING;
    write_description();
    threads_join();
    flush_thread_update();
}

static void start(const char *path) {
    owner = getpid();
    output_note_stderr();
    wants_detail = read_level();
    flush_thread_configure(read_flush_interval());
    clock_start();
    int error = output_configure(path);
    if (error == 0)
        error = threads_start();
    if (error == 0)
        error = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (error == 0)
        open_trace(false);
    else
        session_fail(path, strerror(error));
}

static void wake_child(void) {
    threads_drop_inherited();
    cells_forget_counts();
    gauges_forget_written();
    flush_restart();
    open_trace(true);
}

static const char *requested_path(void) {
    const char *path = secure_getenv("JITSTAT_TRACE");
    return path && *path ? path : NULL;
}

static bool stay_if_running(void) {
    if (state == RUNNING)
        return true;
    session_leave();
    return false;
}

/* With recording off there are no fork handlers, so the lock must never be taken. */
bool session_enter(void) {
    const char *path = state == UNDECIDED ? requested_path() : NULL;
    if (state == UNDECIDED && !path)
        atomic_compare_exchange_strong(&state, &(enum state){UNDECIDED}, OFF);
    if (state == OFF || !lock())
        return false;
    if (state == UNDECIDED && path)
        start(path);
    else if (state == FORKED)
        wake_child();
    return stay_if_running();
}

bool session_enter_if_running(void) {
    return state == RUNNING && lock() && stay_if_running();
}

bool jitstat_enabled(void) {
    if (state == UNDECIDED && session_enter())
        session_leave();
    return state == RUNNING || state == FORKED;
}

void jitstat_describe(const char *vm, const char *what_fast_and_slow_mean) {
    const struct trace_text texts[] = {trace_text_of(vm), trace_text_of(what_fast_and_slow_mean)};
    if (!session_enter())
        return;
    for (int i = 0; i < 2; i++) {
        free(description[i]);
        description[i] = session_allocate(texts[i].size + 1);
        if (description[i])
            memcpy(description[i], texts[i].data, texts[i].size);
    }
    write_description();
    session_leave();
}

/* A thread that crashed inside the recorder already has the lock, and the flush knows whether the
 * writer was in use. */
static void flush_in_handler(void (*flush)(void)) {
    if (owner != getpid())
        return;
    int error = errno;
    bool was_inside = caller.inside;
    bool locked = false;
    caller.inside = true;
    for (int waited = 0; state == RUNNING && !caller.has_lock && waited < CRASH_WAIT_MS; waited++) {
        locked = pthread_mutex_trylock(&mutex) == 0;
        if (locked)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    if (state == RUNNING && (locked || was_inside))
        flush();
    if (locked)
        pthread_mutex_unlock(&mutex);
    caller.inside = was_inside;
    errno = error;
}

void jitstat_crash_flush(void) {
    flush_in_handler(flush_in_crash);
}

static void end_trace(void) {
    flush_last();
    state = OFF;
}

void jitstat_finish_in_handler(void) {
    flush_in_handler(end_trace);
}

void jitstat_before_exec(void) {
    if (owner != getpid())
        return;
    jitstat_stop_flush_thread();
    if (session_enter_if_running()) {
        flush_last();
        session_leave();
    }
}

void jitstat_exec_failed(void) {
    if (owner != getpid())
        return;
    jitstat_start_flush_thread();
    jitstat_crash_flush();
}

/* Without the variable, the choice waits for the first call: the host may yet set it. */
__attribute__((constructor(101))) static void start_at_load(void) {
    if (requested_path())
        jitstat_enabled();
}

static bool child_has_counts(void) {
    if (state != FORKED || !lock())
        return false;
    bool moved = watches_have_moved();
    session_leave();
    return moved;
}

/* A child made without the fork handlers, by vfork or clone, has a copy of a recording that is not
 * its own. */
void jitstat_finish(void) {
    if (owner == 0)
        state = OFF;
    if (owner != getpid())
        return;
    if (child_has_counts() && session_enter())
        session_leave();
    if (!lock())
        return;
    if (state == RUNNING)
        flush_last();
    state = OFF;
    output_abandon();
    threads_stop();
    flush_thread_update();
    session_leave();
    flush_thread_reap();
}

/* The lowest priority number runs last, after the host's own destructors. */
__attribute__((destructor(101))) static void finish_at_exit(void) {
    jitstat_finish();
}
