/* The recording as a whole: its start, its flushes and each way that it can end. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "recorder/src/file/output.h"
#include "recorder/src/run/flush.h"
#include "recorder/src/run/flush_thread.h"
#include "recorder/src/run/sampler.h"
#include "recorder/src/run/session.h"
#include "recorder/src/run/settings.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/run/trace.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/notices.h"
#include "recorder/src/store/sources.h"
#include "recorder/src/store/spans.h"

/* The process in which a thread has ended a trace, and is still writing it without the lock. */
static pid_t closing_in;

bool jitstat_enabled(void) {
    if (state == UNDECIDED && session_enter())
        session_leave();
    return state_is_recording() && !state_trouble();
}

uint64_t jitstat_now(void) {
    return jitstat_enabled() || state == STANDBY ? clock_age() : 0;
}

void jitstat_describe(const char *vm, const char *what_fast_and_slow_mean) {
    if (session_enter()) {
        trace_describe(vm, what_fast_and_slow_mean);
        session_leave();
    }
}

void jitstat_label_hits_as_samples(bool as_samples) {
    if (session_enter()) {
        trace_label_hits(as_samples);
        session_leave();
    }
}

void jitstat_notice(const char *sentence) {
    if (session_enter_to_record()) {
        notices_add(sentence);
        session_leave();
    }
}

/* ---- Flushes ---- */

static bool enter_to_flush(void) {
    if (jitstat_enabled() && !flush_thread_is_running())
        sources_examine(NULL);
    return session_enter_to_record();
}

static void leave_and_write(void) {
    session_leave();
    output_drain();
}

void jitstat_flush(void) {
    if (enter_to_flush()) {
        flush(FLUSH_ALL);
        leave_and_write();
    }
}

void jitstat_mark(const char *name) {
    struct trace_text text = trace_text_of(name);
    if (enter_to_flush()) {
        flush_and_mark(text);
        leave_and_write();
    }
}

void jitstat_reset(void) {
    if (enter_to_flush()) {
        flush_and_mark(trace_text_of("reset"));
        cells_reset_readings();
        leave_and_write();
    }
}

void jitstat_set_flush_interval(uint32_t milliseconds) {
    if (!session_enter())
        return;
    if (!settings.is_flush_ms_given && milliseconds > 0 && milliseconds <= LONGEST_FLUSH_MS)
        flush_thread_configure(milliseconds);
    session_leave();
}

static void update_flush_thread(int stop_requests) {
    flush_thread_request_stop(stop_requests);
    if (session_is_ours() && state_lock()) {
        flush_thread_update();
        session_leave();
        flush_thread_reap();
    }
}

void jitstat_stop_flush_thread(void) {
    update_flush_thread(1);
}

void jitstat_start_flush_thread(void) {
    update_flush_thread(-1);
}

/* ---- Ends ---- */

/* Takes the lock, with all that the end of a trace needs done first. False if it is not ours. */
static bool enter_to_end(bool is_for_good) {
    if (!session_is_ours() || !state_lock())
        return false;
    if (trace_is_wanted_by_child(is_for_good))
        trace_begin_or_warn(CLAIM_BY_CHILD);
    session_leave();
    if (state == RUNNING)
        sources_examine(NULL);
    return state_lock();
}

/* Gives up the lock. A trace that the host cuts short has no fault in having spans open. */
static void end_trace(enum state after) {
    sampler_stop();
    output_seal(false);
    if (state == RUNNING && after == STANDBY)
        spans_interrupt();
    if (state == RUNNING)
        flush_and_end(FLUSH_ALL);
    if (after == ENDED) {
        session_end();
    } else if (state != ENDED) {
        state = STANDBY;
        threads_switch(false);
    }
    closing_in = getpid();
    leave_and_write();
    update_flush_thread(0);
    timers_await_handlers();
    state_lock();
    if (!state_is_recording())
        output_close();
    closing_in = 0;
    state_unlock();
}

static void flush_last_moments(void) {
    if (state == RUNNING)
        flush(FLUSH_IN_HANDLER);
}

static void end_in_handler(void) {
    if (state != RUNNING)
        return;
    spans_interrupt();
    flush_and_end(FLUSH_IN_HANDLER);
    state = ENDED;
}

static void in_handler(void (*work)(void)) {
    if (!session_is_ours())
        return;
    int error = errno;
    if (state == RUNNING)
        state_run_in_handler(work);
    output_seal(false);
    output_drain_in_handler();
    errno = error;
}

void jitstat_crash_flush(void) {
    in_handler(flush_last_moments);
}

/* A handler that calls exit may have interrupted the recorder. */
void jitstat_finish(void) {
    if (enter_to_end(true))
        end_trace(ENDED);
    else if (session_is_ours())
        in_handler(end_in_handler);
    else if (state == UNDECIDED || state == OFF)
        state = ENDED;
}

void jitstat_finish_in_handler(void) {
    in_handler(end_in_handler);
}

/* Other threads go on until the exec, and what they record is kept in case it fails. */
void jitstat_before_exec(void) {
    if (!enter_to_end(false))
        return;
    if (state == RUNNING) {
        spans_interrupt();
        flush_and_end(FLUSH_ALL);
        output_seal(true);
    }
    leave_and_write();
}

/* The flush writes CPU time at least, so the trace no longer ends as a complete one does. */
void jitstat_exec_failed(void) {
    if (!session_is_ours())
        return;
    output_seal(false);
    if (state == RUNNING)
        jitstat_flush();
}

/* ---- Starting and stopping ---- */

void jitstat_stand_by(void) {
    if (session_enter_to_control())
        session_leave();
}

void jitstat_stop(void) {
    jitstat_stand_by();
    if (enter_to_end(true))
        end_trace(STANDBY);
}

static int start_at(const char *path) {
    if (state != STANDBY || closing_in == getpid())
        return EALREADY;
    timers_stop(); /* those of a recording that failed */
    int error = claim_set_name(path);
    if (error == 0)
        error = trace_begin(CLAIM_BY_CALL);
    if (error != 0)
        return error;
    session_join();
    flush_thread_update();
    if (session_unreachable_threads() > 0)
        WARN("threads that counted before jitstat_stand_by are left out until they define "
             "something");
    return 0;
}

int jitstat_start(const char *path) {
    if (!path || !*path)
        return EINVAL;
    jitstat_stand_by();
    update_flush_thread(0); /* that of a recording that failed has ended by itself */
    if (!session_enter_to_control())
        return ESHUTDOWN;
    int error = start_at(path);
    session_leave();
    return error;
}

/* Without the variable, the choice waits for the first call: the host may yet set it. */
__attribute__((constructor(101))) static void start_at_load(void) {
    at_quick_exit(jitstat_finish);
    if (settings_trace())
        jitstat_enabled();
}

/* The lowest priority number runs last, after the host's own destructors. */
__attribute__((destructor(101))) static void finish_at_exit(void) {
    jitstat_finish();
}
