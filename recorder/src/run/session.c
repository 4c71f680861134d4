#include "recorder/src/run/session.h"

#include <pthread.h>
#include <unistd.h>

#include "recorder/src/base/bell.h"
#include "recorder/src/file/output.h"
#include "recorder/src/run/chores.h"
#include "recorder/src/run/flush.h"
#include "recorder/src/run/flush_thread.h"
#include "recorder/src/run/sampler.h"
#include "recorder/src/run/settings.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/run/trace.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/spans.h"

enum { FAR_BEHIND_BYTES = 8 * 1024 * 1024 };

static _Atomic pid_t owner; /* 0 until the recorder is set up */
static pthread_key_t exit_key;
static bool has_exit_key;
static atomic_int unreachable_threads;

static THREAD_LOCAL bool is_locked_for_fork;
static THREAD_LOCAL bool is_unreachable;
static THREAD_LOCAL bool is_exiting;

static void before_fork(void) {
    if (!state_is_inside())
        chores_hold();
    is_locked_for_fork = state_lock();
    if (is_locked_for_fork && this_thread)
        spans_drain(this_thread);
}

static void after_fork_in_parent(void) {
    if (is_locked_for_fork) {
        session_leave();
        chores_release();
    }
}

/* A fork from inside the recorder, as by a signal handler, leaves nothing that can be trusted. */
static void after_fork_in_child(void) {
    flush_thread_forget();
    if (!is_locked_for_fork) {
        state = ENDED;
        output_forget();
        sampler_forget();
        return;
    }
    chores_release();
    owner = getpid();
    trace_note_fork();
    if (state_is_recording()) {
        state = FORKED;
        sampler_start();
        flush_thread_update();
    }
    session_leave();
}

static void on_thread_exit(void *unused) {
    (void)unused;
    if (!session_is_ours() || !state_lock())
        return;
    is_exiting = true;
    signals_hold();
    timers_excuse_self();
    struct thread *thread = threads_leave();
    if (thread) {
        cells_harvest(thread);
        spans_finish(thread);
        spans_free(thread);
        threads_discard(thread);
    }
    signals_release();
    /* The flush thread ends with the host's last thread, and may not be back for long. */
    bool was_last = !threads_first();
    if (was_last && state == RUNNING)
        flush(FLUSH_PERIODIC);
    flush_thread_update();
    session_leave();
    if (was_last)
        flush_thread_reap();
    session_pass_on_output(false);
}

static bool set_up(void) {
    if (owner != 0)
        return true;
    warnings_note_stderr();
    settings_read();
    clock_start();
    flush_thread_configure(settings.flush_ms);
    sampler_configure(settings.sample_hz);
    int error = pthread_key_create(&exit_key, on_thread_exit);
    has_exit_key = error == 0;
    if (error == 0)
        error = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (error == 0) {
        owner = getpid();
    } else {
        WARN("cannot set up: ", strerror(error), "; recording stops");
        session_end();
    }
    return error == 0;
}

void session_end(void) {
    state = ENDED;
    if (has_exit_key)
        pthread_key_delete(exit_key);
    has_exit_key = false;
}

/* Other threads wait for the lock meanwhile, since the state stays UNDECIDED. */
static void start_by_variable(const char *path) {
    int error = set_up() ? claim_set_name(path) : 0;
    if (error != 0)
        WARN(path, ": ", strerror(error), "; recording stops");
    else if (state == UNDECIDED)
        trace_begin_or_warn(CLAIM_BY_VARIABLE);
    if (state == RUNNING) {
        claim_tell_descendants();
        session_join();
    }
    atomic_compare_exchange_strong(&state, &(enum state){UNDECIDED}, OFF);
}

static void become_reachable(void) {
    if (is_unreachable) {
        is_unreachable = jitstat_thread_v1.off = false;
        unreachable_threads--;
    }
}

/* With recording off there may be no fork handlers, so the lock is taken only if `even_if_off`. */
static bool lock_and_decide(bool even_if_off) {
    const char *path = state == UNDECIDED ? settings_trace() : NULL;
    if (state == UNDECIDED && !path)
        atomic_compare_exchange_strong(&state, &(enum state){UNDECIDED}, OFF);
    if (state == ENDED || (state == OFF && !even_if_off) || !state_lock())
        return false;
    if (state == UNDECIDED && path)
        start_by_variable(path);
    become_reachable();
    return true;
}

static bool stay_if(bool condition) {
    if (!condition)
        session_leave();
    return condition;
}

bool session_enter(void) {
    if (!lock_and_decide(false))
        return false;
    if (state == FORKED) {
        trace_begin_or_warn(CLAIM_BY_CHILD);
        session_join();
    }
    return stay_if((state == RUNNING || state == STANDBY) && !state_trouble());
}

bool session_enter_to_record(void) {
    return state != STANDBY && session_enter() && stay_if(state == RUNNING);
}

bool session_enter_to_control(void) {
    if (!lock_and_decide(true))
        return false;
    state_keep_handles();
    if (set_up())
        atomic_compare_exchange_strong(&state, &(enum state){OFF}, STANDBY);
    return stay_if(state != ENDED);
}

void session_leave(void) {
    flush_unlock();
}

struct thread *session_join(void) {
    if (this_thread)
        return this_thread;
    struct thread *thread = threads_join();
    if (thread) {
        pthread_setspecific(exit_key, thread);
        timers_add_self();
    }
    /* The last thread runs the exit handlers, and one started then would run them again. */
    if (thread && !is_exiting)
        flush_thread_update();
    return thread;
}

static bool is_resting(void) {
    return __atomic_load_n(&jitstat_thread_v1.off, __ATOMIC_RELAXED);
}

struct thread *session_thread(void) {
    if (!this_thread && !is_resting() && session_enter()) {
        session_join();
        session_leave();
    }
    if (!this_thread || is_resting())
        return NULL;
    threads_refresh(this_thread);
    return this_thread;
}

/* A thread that is to be turned on again must be in the list. If a start has come in between, the
 * second look at the state sees it. */
void session_rest(void) {
    if (state_is_recording() || state == UNDECIDED || is_resting())
        return;
    if (!this_thread && state == STANDBY) {
        session_thread();
        return;
    }
    is_unreachable = !this_thread;
    unreachable_threads += is_unreachable;
    __atomic_store_n(&jitstat_thread_v1.off, true, __ATOMIC_SEQ_CST);
    if (state_is_recording()) {
        become_reachable();
        __atomic_store_n(&jitstat_thread_v1.off, false, __ATOMIC_SEQ_CST);
    }
}

int session_unreachable_threads(void) {
    return unreachable_threads;
}

bool session_is_ours(void) {
    return owner == getpid();
}

void session_pass_on_output(bool may_wait) {
    uint64_t backlog = output_backlog();
    if (backlog == 0)
        return;
    if (!flush_thread_is_running() || (may_wait && backlog >= FAR_BEHIND_BYTES))
        output_drain();
    else
        bell_ring();
}

uint32_t session_define(const struct trace_event *event) {
    if (!session_enter())
        return 0;
    uint32_t id = id_of(definitions_add(event));
    session_leave();
    return id;
}
