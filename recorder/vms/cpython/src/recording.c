#include "recording.h"

#include "activations.h"
#include "children.h"
#include "collections.h"
#include "events.h"
#include "monitoring.h"
#include "opcodes.h"
#include "probes.h"
#include "process.h"
#include "samples.h"
#include "support.h"
#include "units.h"
#include "windows.h"

#include <stdatomic.h>

static bool is_recording;
static _Atomic bool has_lease_ended;

static void describe(bool is_profile) {
    char vm[64];
    const char *version = Py_GetVersion();
    snprintf(vm, sizeof vm, "CPython %.*s", (int)strcspn(version, " "), version);
    jitstat_label_hits_as_samples(is_profile);
    jitstat_describe(vm, "Fast: a specialised instruction ran and its guards held. "
                         "Slow: the generic instruction ran, or a guard missed.");
}

/* The interpreter is about to free what the sampler and the windows use. */
static void stop_profiling(void *Py_UNUSED(data)) {
    windows_stop();
    samples_stop();
}

/* The trace is completed even if the program is asleep, and tidying up must wait. */
static void end_lease(void) {
    has_lease_ended = true;
    samples_stop();
    jitstat_stop();
}

static int tidy_up_after_lease(void *Py_UNUSED(data)) {
    if (has_lease_ended && !vm_is_finalizing())
        recording_stop();
    return 0;
}

static bool start_counting(struct recording_options options) {
    struct event_options events = {.with_types = options.with_types && !options.is_profile,
                                   .is_in_windows = options.is_profile};
    enum probing probing = !options.with_causes ? NO_PROBES
                           : options.is_profile ? PROBE_SAMPLED_HITS
                                                : PROBE_EXACT_HITS;
    return methods_start(probing) && monitoring_start() && probes_start() && events_start(events);
}

/* Where hits cannot be counted, a profile still has its time. */
static bool start_parts(struct recording_options options, const char *lease) {
    static bool was_started;
    if (!was_started)
        vm_call_at_end(stop_profiling);
    was_started = is_recording = true;
    opcodes_start();
    units_start(options.is_profile);
    identities_start(options.is_profile);
    process_start();
    if (options.is_profile)
        samples_start();
    if (!collections_start() || !start_counting(options))
        return false;
    if (options.is_profile)
        windows_start((struct lease){lease ? strdup(lease) : NULL, end_lease, tidy_up_after_lease});
    else
        events_follow(probes_attend);
    return true;
}

static bool is_main_interpreter(void) {
    return PyInterpreterState_Get() == PyInterpreterState_Main();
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
    tidy_up_after_lease(NULL);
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
         thread && !options.is_profile; thread = PyThreadState_Next(thread))
        activations_adopt(thread, SIZE_MAX);
    return true;
}

void recording_stop(void) {
    if (!is_main_interpreter() || !is_recording)
        return;
    activations_catch_up();
    stop_profiling(NULL);
    units_hand_over_texts();
    jitstat_stop();
    activations_drop();
    probes_stop();
    monitoring_stop();
    methods_stop();
    identities_stop();
    collections_stop();
    children_stop();
    process_stop();
    is_recording = false;
    has_lease_ended = false;
}
