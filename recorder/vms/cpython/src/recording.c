#include "recording.h"

#include "activations.h"
#include "children.h"
#include "collections.h"
#include "events.h"
#include "monitoring.h"
#include "opcodes.h"
#include "probes.h"
#include "process.h"
#include "profile.h"
#include "support.h"
#include "task_phases.h"
#include "units.h"
#include "waits/remote.h"

enum { NO_WATCHER = -1 };

static bool is_recording;
static bool is_leased;
static int code_watcher = NO_WATCHER;

static void describe(bool is_profile) {
    char vm[64];
    const char *version = Py_GetVersion();
    snprintf(vm, sizeof vm, "CPython %.*s", (int)strcspn(version, " "), version);
    jitstat_label_hits_as_samples(is_profile);
    jitstat_describe(vm, "Fast: a specialised instruction ran and its guards held. "
                         "Slow: the generic instruction ran, or a guard missed.");
}

/* The interpreter is about to free what a profile uses. */
static void before_interpreter_ends(void *Py_UNUSED(data)) {
    profile_stop();
}

static int finish_lease(void *Py_UNUSED(data)) {
    if (is_leased && !vm_is_finalizing())
        recording_stop();
    return 0;
}

static int on_code_event(PyCodeEvent event, PyCodeObject *code) {
    if (event == PY_CODE_EVENT_DESTROY)
        remote_await_reader();
    if (!HAS_GIL)
        return 0;
    if (event == PY_CODE_EVENT_DESTROY) {
        profile_see_dying_code(code);
        identity_release_sampled(code);
        units_see_dying_code(code);
        methods_forget(code);
    } else if (!vm_is_finalizing()) {
        units_see_new_code(code);
    }
    return 0;
}

static bool start_counting(struct recording_options options) {
    struct event_options events = {.with_types = options.with_types && !options.is_profile,
                                   .is_in_windows = options.is_profile};
    enum probing probing = !options.with_causes ? NO_PROBES
                           : options.is_profile ? PROBE_SAMPLED_HITS
                                                : PROBE_EXACT_HITS;
    methods_start(probing);
    return monitoring_start() && probes_start() && events_start(events);
}

/* Where hits cannot be counted, a profile still has its time. */
static bool start_parts(struct recording_options options, const char *lease) {
    static bool was_started;
    if (!was_started)
        vm_call_at_end(before_interpreter_ends);
    was_started = is_recording = true;
    opcodes_start();
    units_start(options.is_profile);
    identities_start(options.is_profile);
    process_start();
    is_leased = lease != NULL;
    code_watcher = PyCode_AddWatcher(on_code_event);
    if (code_watcher == NO_WATCHER)
        return false;
    bool has_started =
        task_phases_prepare() && collections_start() && (!HAS_GIL || start_counting(options));
    bool can_count = has_started && HAS_GIL;
    if (!HAS_GIL)
        jitstat_notice(
            "This CPython is free-threaded, so a profile has time, waits, phases and collections, "
            "but no hits, causes, tasks or allocations.");
    PyObject *error = PyErr_GetRaisedException();
    if (options.is_profile)
        profile_start(
            (struct profile_options){.with_windows = can_count,
                                     .with_causes = options.with_causes && HAS_GIL,
                                     .with_allocations = options.with_allocations && HAS_GIL,
                                     .lease = {lease, finish_lease, jitstat_stop}});
    else if (can_count)
        events_follow(probes_attend);
    PyErr_SetRaisedException(error);
    return has_started;
}

void recording_follow_process(struct recording_options options) {
    if (!is_main_interpreter() || is_recording || !jitstat_enabled())
        return;
    describe(options.is_profile);
    children_start();
    if (start_parts(options, NULL))
        return;
    PyObject *error = PyErr_GetRaisedException();
    PySys_FormatStderr("jitstat: cannot count bytecodes: %S\n", error ? error : Py_None);
    Py_XDECREF(error);
}

bool recording_start(const char *path, struct recording_options options, const char *lease) {
    if (!is_main_interpreter()) {
        PyErr_SetString(PyExc_RuntimeError, "only the main interpreter can be recorded");
        return false;
    }
    if (!jitstat_enabled())
        finish_lease(NULL);
    if (is_recording || jitstat_enabled()) {
        PyErr_SetString(PyExc_RuntimeError, "this process is being recorded already");
        return false;
    }
    jitstat_stand_by();
    describe(options.is_profile);
    errno = jitstat_start(path);
    if (errno != 0) {
        PyErr_SetFromErrnoWithFilename(PyExc_OSError, path);
        return false;
    }
    if (!start_parts(options, lease)) {
        PyObject *error = PyErr_GetRaisedException();
        recording_stop();
        PyErr_SetRaisedException(error);
        return false;
    }
    for (PyThreadState *thread = PyInterpreterState_ThreadHead(PyInterpreterState_Get());
         thread && HAS_GIL && !options.is_profile; thread = PyThreadState_Next(thread))
        activations_adopt(thread, SIZE_MAX);
    return true;
}

void recording_stop(void) {
    if (!is_main_interpreter() || !is_recording)
        return;
    activations_catch_up();
    profile_stop();
    units_hand_over_texts();
    jitstat_stop();
    activations_drop();
    methods_stop();
    monitoring_stop();
    if (code_watcher != NO_WATCHER)
        PyCode_ClearWatcher(code_watcher);
    code_watcher = NO_WATCHER;
    identities_stop();
    collections_stop();
    children_stop();
    process_stop();
    is_recording = is_leased = false;
}
