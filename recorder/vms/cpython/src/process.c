#include "process.h"

#include "activations.h"
#include "children.h"
#include "intercept.h"
#include "places.h"
#include "units.h"
#include "windows.h"

#include <internal/pycore_runtime.h>
#include <signal.h>

#define BEFORE(name)                                                                               \
    static void name(PyObject *const *Py_UNUSED(arguments), size_t Py_UNUSED(count))

/* What the frame has run belongs to the parent alone. Versions differ in whether they count threads
 * before or after their at-fork hooks, so ours are away for the whole call. */
BEFORE(become_single_threaded) {
    activations_catch_up();
    windows_pause();
    jitstat_stop_flush_thread();
}

static void start_threads(void) {
    jitstat_start_flush_thread();
    windows_resume();
}

BEFORE(write_everything) {
    activations_catch_up();
    jitstat_flush();
}

/* As with exec, the call returns if it fails. */
BEFORE(end_process) {
    activations_catch_up();
    units_hand_over_texts();
    jitstat_before_exec();
}

static void replace_process(PyObject *const *arguments, size_t count) {
    children_check_exec(arguments, count);
    end_process(arguments, count);
}

/* The handler has been reset, so the signal ends the process as soon as this returns. */
static void on_terminate(int number) {
    jitstat_finish_in_handler();
    raise(number);
}

/* SIGTERM is how a pool ends its workers. Python keeps its own record of handlers, so the program
 * still sees SIG_DFL. A container's first process ignores a signal that it does not handle. */
static void finish_when_terminated(void) {
    struct sigaction action;
    if (getpid() == 1 || sigaction(SIGTERM, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = on_terminate, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
}

/* After an uncaught KeyboardInterrupt, CPython kills itself with SIGINT instead of exiting. */
static void after_finalizing(void) {
    units_hand_over_texts();
    if (_PyRuntime.signals.unhandled_keyboard_interrupt)
        jitstat_finish();
}

void process_start(void) {
    static const char *const single_threaded[] = {"fork", "forkpty", "unshare", "setns"};
    for (size_t i = 0; i < sizeof single_threaded / sizeof *single_threaded; i++)
        intercept("posix", single_threaded[i], become_single_threaded, start_threads);
    intercept("posix", "abort", write_everything, NULL);
    intercept("posix", "_exit", end_process, jitstat_exec_failed);
    intercept("posix", "execv", replace_process, jitstat_exec_failed);
    intercept("posix", "execve", replace_process, jitstat_exec_failed);
    intercept("_signal", "signal", NULL, finish_when_terminated);
    finish_when_terminated();
    static bool was_started;
    if (!was_started) {
        Py_AtExit(after_finalizing);
        pthread_atfork(NULL, NULL, places_after_fork);
    }
    was_started = true;
}

void process_stop(void) {
    struct sigaction action;
    if (sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == on_terminate)
        signal(SIGTERM, SIG_DFL);
    intercept_nothing();
}
