#include "process.h"

#include "activations.h"
#include "children.h"
#include "decode.h"
#include "intercept.h"
#include "profile.h"
#include "recorder/vms/common/termination.h"
#include "units.h"

#include <internal/pycore_runtime.h>
#include <pthread.h>

#define BEFORE(name)                                                                               \
    static void name(PyObject *const *Py_UNUSED(arguments), size_t Py_UNUSED(count))

/* What the frame has run belongs to the parent alone. Versions differ in whether they count threads
 * before or after their at-fork hooks, so the recorder's is away for the whole call. */
BEFORE(become_single_threaded) {
    activations_catch_up();
    jitstat_stop_flush_thread();
}

BEFORE(write_everything) {
    activations_catch_up();
    jitstat_flush();
}

/* As with exec, the call returns if it fails. */
BEFORE(end_process) {
    activations_catch_up();
    profile_report();
    units_hand_over_texts();
    jitstat_before_exec();
}

static void replace_process(PyObject *const *arguments, size_t count) {
    children_check_exec(arguments, count);
    end_process(arguments, count);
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
        intercept("posix", single_threaded[i], become_single_threaded, jitstat_start_flush_thread);
    intercept("posix", "abort", write_everything, NULL);
    intercept("posix", "_exit", end_process, jitstat_exec_failed);
    intercept("posix", "execv", replace_process, jitstat_exec_failed);
    intercept("posix", "execve", replace_process, jitstat_exec_failed);
    intercept("_signal", "signal", NULL, finish_when_terminated);
    finish_when_terminated(); /* the program still sees SIG_DFL, in Python's own record */
    static bool was_started;
    if (!was_started) {
        Py_AtExit(after_finalizing);
        pthread_atfork(NULL, NULL, decode_after_fork);
    }
    was_started = true;
}

void process_stop(void) {
    stop_finishing_when_terminated();
    intercept_nothing();
}
