#include "launch.h"

#include <internal/pycore_pystate.h>

/* A program that embeds Python, such as uWSGI, may have left CPython's main out. */
#pragma weak Py_RunMain

static bool is_ok(PyStatus status) {
    if (PyStatus_Exception(status))
        PyErr_NoMemory();
    return !PyStatus_Exception(status);
}

static bool set_text(PyConfig *config, wchar_t **field, PyObject *value) {
    wchar_t *text = value == Py_None ? NULL : PyUnicode_AsWideCharString(value, NULL);
    bool set = (text || value == Py_None) && is_ok(PyConfig_SetString(config, field, text));
    PyMem_Free(text);
    return set;
}

/* Main works out sys.path[0] from the first argument, and reads no other. */
bool launch_configure(PyObject *script, PyObject *module, PyObject *command) {
    PyConfig *config = (PyConfig *)_Py_GetConfig();
    PyObject *first = PyList_GetItem(PySys_GetObject("argv"), 0);
    return first && set_text(config, &config->argv.items[0], first) &&
           set_text(config, &config->run_filename, script) &&
           set_text(config, &config->run_module, module) &&
           set_text(config, &config->run_command, command);
}

void launch(void) {
    PyThreadState *thread = PyThreadState_Get();
#if PYTHON_AT_LEAST(15)
    *vm_top_frame_slot(thread) = thread->base_frame;
#else
    *vm_top_frame_slot(thread) = NULL;
#endif
    thread->py_recursion_remaining = thread->py_recursion_limit;
    _PyInterpreterState_SetNotRunningMain(thread->interp);
    exit(Py_RunMain());
}
