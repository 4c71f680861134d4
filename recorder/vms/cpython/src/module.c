/* The extension module jitstat._native. */
#include "activations.h"
#include "launch.h"
#include "phases.h"
#include "recorder/vms/common/mode.h"
#include "recording.h"
#include "support.h"

static int choice(PyObject *given, bool otherwise) {
    return given == Py_None ? otherwise : given == Py_True;
}

/* Each is True, False, or None to ask the environment. */
static struct recording_options options_from(PyObject *profile, PyObject *types,
                                             PyObject *allocations) {
    struct mode mode = mode_from_environment();
    return (struct recording_options){
        .is_profile = choice(profile, mode.is_profile),
        .with_types = choice(types, mode_switch("JITSTAT_TYPES", false)),
        .with_causes = mode_switch("JITSTAT_CAUSES", true),
        .with_allocations = choice(allocations, mode.has_allocations)};
}

static PyObject *follow(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    recording_follow_process(options_from(Py_None, Py_None, Py_None));
    Py_RETURN_NONE;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *script, *name, *command, *types;
    if (!PyArg_ParseTuple(arguments, "OOOO", &script, &name, &command, &types) ||
        !launch_configure(script, name, command))
        return NULL;
    recording_follow_process(options_from(Py_None, types, Py_None));
    launch();
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path, *lease = NULL;
    PyObject *profile, *types, *allocations;
    if (!PyArg_ParseTuple(arguments, "yOOO|y", &path, &profile, &types, &allocations, &lease))
        return NULL;
    begin_exclusive();
    bool has_started = recording_start(path, options_from(profile, types, allocations), lease);
    end_exclusive();
    return has_started ? Py_NewRef(Py_None) : NULL;
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    begin_exclusive();
    recording_stop();
    end_exclusive();
    Py_RETURN_NONE;
}

static PyObject *is_recording(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return PyBool_FromLong(jitstat_enabled());
}

static PyObject *mark(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"name", NULL};
    PyObject *name = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "U:mark", names, &name))
        return NULL;
    if (jitstat_enabled()) {
        activations_catch_up();
        PyObject *encoded = encode(name);
        jitstat_mark(text_of(encoded));
        Py_XDECREF(encoded);
    }
    Py_RETURN_NONE;
}

static int add_phase_class(PyObject *module) {
    PyObject *class = PyType_FromSpec(&phase_spec);
    int status = PyModule_AddObjectRef(module, "phase", class);
    Py_XDECREF(class);
    return status;
}

static PyMethodDef functions[] = {
    {"follow", follow, METH_NOARGS, NULL},
    {"is_recording", is_recording, METH_NOARGS, NULL},
    {"start", start, METH_VARARGS, NULL},
    {"stop", stop, METH_NOARGS,
     "stop()\n--\n\nEnds the recording, if any, and completes its trace."},
    {"run", run, METH_VARARGS, NULL},
    {"mark", (PyCFunction)(void (*)(void))mark, METH_VARARGS | METH_KEYWORDS,
     "mark(name)\n--\n\nLabels this moment, for jitview's --from and --to."},
    {0},
};

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, add_phase_class},
#if !HAS_GIL
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "jitstat._native",
                                 .m_methods = functions, .m_slots = slots};

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
