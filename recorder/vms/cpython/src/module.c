/* The extension module jitstat._native. */
#include "activations.h"
#include "children.h"
#include "collections.h"
#include "events.h"
#include "launch.h"
#include "phases.h"
#include "process.h"
#include "support.h"

static void describe(void) {
    char vm[64];
    const char *version = Py_GetVersion();
    snprintf(vm, sizeof vm, "CPython %.*s", (int)strcspn(version, " "), version);
    jitstat_describe(vm, "Fast: a specialised instruction ran and its guards held. "
                         "Slow: the generic instruction ran, or a guard missed.");
}

static bool start_methods(void) {
    PyObject *bootstrap = PyImport_ImportModule("_frozen_importlib");
    PyObject *function = bootstrap ? PyObject_GetAttrString(bootstrap, "_find_and_load") : NULL;
    bool started = function &&
                   methods_start(PyFunction_Check(function) ? PyFunction_GET_CODE(function) : NULL);
    Py_XDECREF(function);
    Py_XDECREF(bootstrap);
    return started;
}

static void warn_of_failure(void) {
    PyObject *error = PyErr_GetRaisedException();
    PySys_FormatStderr("jitstat: cannot count bytecodes: %S\n", error ? error : Py_None);
    Py_XDECREF(error);
}

/* The adapter's state relies on one GIL, so only the main interpreter is followed. */
static void start_once(bool with_types) {
    static bool started;
    if (PyInterpreterState_Get() != PyInterpreterState_Main() || started || !jitstat_enabled())
        return;
    started = true;
    describe();
    process_start();
    children_start();
    if (!(start_methods() && collections_start() && events_start(with_types)))
        warn_of_failure();
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *with_types) {
    start_once(with_types == Py_True);
    Py_RETURN_NONE;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *script = NULL;
    PyObject *name = NULL;
    PyObject *command = NULL;
    int with_types = 0;
    if (!PyArg_ParseTuple(arguments, "OOOp", &script, &name, &command, &with_types) ||
        !launch_configure(script, name, command))
        return NULL;
    start_once(with_types);
    launch();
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
    {"start", start, METH_O, NULL},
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
