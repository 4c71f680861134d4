#include "profile.h"

#include "allocations.h"
#include "cold_loops.h"
#include "exceptions.h"
#include "executors.h"
#include "intercept.h"
#include "samples.h"
#include "studies/callees.h"
#include "studies/heat.h"
#include "studies/verdicts.h"
#include "studies/watch.h"
#include "support.h"
#include "threads.h"
#include "waits/queries.h"
#include "waits/stalls.h"
#include "waits/tasks.h"
#include "waits/waiting.h"
#include "windows.h"

#include <pthread.h>

/* Each flush writes every site that has moved, and a profile may be left on for days. But a peak
 * of memory shows only if a flush falls within it. */
enum { EARLY_FLUSH_MS = 1000, LATE_FLUSH_MS = 3000, USUAL_FLUSH_MS = 100 };

/* A process may be killed, so verdicts cannot all wait for its end. But shares of a shorter time
 * than this would be those of its start-up. */
#define CPU_NS_BETWEEN_REPORTS (UINT64_C(4000) * MS)

enum { NS_BETWEEN_WAIT_REPORTS = 2000 * MS, TICKS_BETWEEN_LOOKS = 4 };

static bool is_profiling;
static struct profile_options options;
static bool is_forked;
static bool has_seen_jit;
static uint64_t cpu_time, cpu_at_tick, cpu_at_report, waits_reported_at;

static void take_trail(const struct trail *trail) {
    cpu_time += trail->nanoseconds;
    if (trail->nanoseconds > 0 && options.with_causes)
        (is_jit_on() ? cold_loops_add : heat_add)(trail);
    if (stalls_are_wanted && options.with_causes)
        stalls_see(trail);
}

/* Each of these waits for some module to be imported. */
static void look_for_libraries(void) {
    if (!is_profiling || PyInterpreterState_Get() != PyInterpreterState_Main())
        return;
    allocations_look_for_libraries();
    if (!options.with_windows || is_forked)
        return;
    tasks_look_for_asyncio(false);
    if (options.with_causes)
        queries_look_for_drivers();
}

static void look_at_jit(void) {
    if (!has_seen_jit)
        jitstat_notice(
            "CPython's JIT is on, and watching code would throw its traces away. So there are no "
            "hits, and no search for growth or repeated work: profile with PYTHON_JIT=0 for "
            "those.");
    has_seen_jit = true;
    executors_look();
    cold_loops_examine();
}

static void report_waits(void) {
    if (!vm_is_finalizing())
        tasks_catch_up();
    stalls_report();
    waits_reported_at = read_clock(CLOCK_MONOTONIC);
}

static void forget_evidence(void) {
    trails_take();
    tasks_clear();
    stalls_clear();
    queries_clear();
    heat_clear();
    executors_clear();
    cold_loops_clear();
    exceptions_clear();
    windows_start(options.with_allocations);
    cpu_time = cpu_at_tick = cpu_at_report = 0;
    waits_reported_at = read_clock(CLOCK_MONOTONIC);
    is_forked = has_seen_jit = false;
}

void profile_report(void) {
    allocations_catch_up();
    if (!is_profiling || is_forked || !HAS_GIL)
        return;
    trails_take();
    report_waits();
    if (!vm_is_finalizing() && is_jit_on())
        look_at_jit();
    cold_loops_report();
    verdicts_report();
    if (options.with_causes)
        exceptions_report(windows_nanoseconds());
    cpu_at_report = cpu_time;
}

static void tick(void) {
    static unsigned ticks;
    bool was_forked = is_forked;
    if (was_forked)
        forget_evidence();
    if (was_forked || ++ticks % TICKS_BETWEEN_LOOKS == 0)
        look_for_libraries();
    trails_take();
    if (read_clock(CLOCK_MONOTONIC) - waits_reported_at >= NS_BETWEEN_WAIT_REPORTS)
        report_waits();
    if (is_jit_on())
        look_at_jit();
    else if (options.with_windows && !windows_open_if_due()) {
        /* A longer run gives as much evidence for a smaller share of its time. */
        bool is_sparing = cpu_at_report > 0 || options.with_allocations;
        watch_attend((cpu_time - cpu_at_tick) / (is_sparing ? 2 : 1), heat_is_high);
        cpu_at_tick = cpu_time;
    }
    if (cpu_time - cpu_at_report >= CPU_NS_BETWEEN_REPORTS) {
        profile_report();
        jitstat_set_flush_interval(options.with_allocations ? EARLY_FLUSH_MS / 2 : LATE_FLUSH_MS);
    }
}

void profile_see_dying_code(PyCodeObject *code) {
    if (!is_profiling)
        return;
    PyObject *raised = PyErr_GetRaisedException();
    allocations_catch_up();
    trails_take();
    PyErr_SetRaisedException(raised);
    stalls_see_dying_code(code);
    executors_see_dying_code(code);
    cold_loops_see_dying_code(code);
    struct method *method = map_get(&all_methods, (uintptr_t)code).pointer;
    if (method)
        heat_forget(method);
}

static void after_fork(void) {
    trails_after_fork();
    is_forked = true;
}

void profile_start(struct profile_options wanted) {
    static bool was_started;
    if (!was_started)
        pthread_atfork(NULL, NULL, after_fork);
    was_started = is_profiling = true;
    options = wanted;
    forget_evidence();
    jitstat_set_flush_interval(options.with_allocations ? USUAL_FLUSH_MS : EARLY_FLUSH_MS);
    if (options.with_causes || !HAS_GIL)
        callees_start();
    waiting_start();
    threads_start();
    if (options.with_allocations)
        allocations_start();
    if (options.with_windows)
        tasks_look_for_asyncio(true);
    look_for_libraries();
    intercept("_imp", "exec_dynamic", NULL, look_for_libraries);
    intercept("_imp", "exec_builtin", NULL, look_for_libraries);
    trails_deliver_to(take_trail);
    samples_start(waiting_take_sample);
    ticks_start(HAS_GIL ? tick : NULL, options.lease);
}

void profile_stop(void) {
    if (!is_profiling)
        return;
    ticks_stop();
    allocations_stop();
    samples_stop();
    windows_stop();
    profile_report();
    if (!vm_is_finalizing())
        forget_evidence();
    jitstat_set_flush_interval(USUAL_FLUSH_MS);
    is_profiling = false;
}
