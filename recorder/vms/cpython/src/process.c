#include "process.h"

#include "activations.h"
#include "intercept.h"

static pid_t first_pid;

/* What the frame has run belongs to the parent alone. Versions differ in whether they count threads
 * before or after their at-fork hooks, so the recorder's is away for the whole call. */
static void become_single_threaded(void) {
    activations_catch_up();
    jitstat_stop_flush_thread();
}

static void write_everything(void) {
    activations_catch_up();
    jitstat_flush();
}

/* os._exit is the normal end of a forked child. */
static void end_process(void) {
    write_everything();
    if (getpid() != first_pid)
        jitstat_finish();
}

bool process_start(void) {
    static const char *const single_threaded[] = {"fork", "forkpty", "unshare", "setns"};
    static const char *const abrupt[] = {"abort", "execv", "execve"};
    PyObject *posix = PyImport_ImportModule("posix");
    if (!posix)
        return false;
    for (size_t i = 0; i < sizeof single_threaded / sizeof *single_threaded; i++)
        intercept(posix, single_threaded[i], become_single_threaded, jitstat_start_flush_thread);
    for (size_t i = 0; i < sizeof abrupt / sizeof *abrupt; i++)
        intercept(posix, abrupt[i], write_everything, NULL);
    first_pid = getpid();
    intercept(posix, "_exit", end_process, NULL);
    Py_DECREF(posix);
    Py_AtExit(jitstat_flush); /* after a KeyboardInterrupt, CPython then kills itself with SIGINT */
    return true;
}
