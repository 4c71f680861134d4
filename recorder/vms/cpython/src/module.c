/* The extension module jitstat._native. */
#include "activations.h"
#include "launch.h"
#include "phases.h"
#include "recording.h"
#include "support.h"

static PyObject *follow(PyObject *Py_UNUSED(module), PyObject *arguments) {
    struct recording_options options = {0};
    if (!PyArg_ParseTuple(arguments, "(ppp)", &options.is_profile, &options.with_types,
                          &options.with_causes))
        return NULL;
    recording_follow_process(options);
    Py_RETURN_NONE;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *script = NULL;
    PyObject *name = NULL;
    PyObject *command = NULL;
    struct recording_options options = {0};
    if (!PyArg_ParseTuple(arguments, "OOO(ppp)", &script, &name, &command, &options.is_profile,
                          &options.with_types, &options.with_causes) ||
        !launch_configure(script, name, command))
        return NULL;
    recording_follow_process(options);
    launch();
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path = NULL;
    const char *lease = NULL;
    struct recording_options options = {0};
    if (!PyArg_ParseTuple(arguments, "y(ppp)|y", &path, &options.is_profile, &options.with_types,
                          &options.with_causes, &lease) ||
        !recording_start(path, options, lease))
        return NULL;
    Py_RETURN_NONE;
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    recording_stop();
    Py_RETURN_NONE;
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
    {"follow", follow, METH_VARARGS, NULL},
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
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "jitstat._native",
                                 .m_methods = functions, .m_slots = slots};

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
