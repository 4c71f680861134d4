#include "support.h"

struct duration format_duration(double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; nanoseconds >= 999.5 && unit < 3; unit++)
        nanoseconds /= 1000;
    struct duration duration;
    snprintf(duration.text, sizeof duration.text, "%.*f %s", nanoseconds < 10, nanoseconds,
             units[unit]);
    return duration;
}

PyObject *encode(PyObject *string) {
    PyObject *encoded =
        string ? PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace") : NULL;
    if (!encoded)
        PyErr_Clear();
    return encoded;
}

const char *text_of(PyObject *encoded) {
    return encoded ? PyBytes_AS_STRING(encoded) : "";
}

PyObject *attribute_of_module(const char *module, const char *name) {
    PyObject *modules = PySys_GetObject("modules");
    PyObject *found = modules ? PyDict_GetItemString(modules, module) : NULL;
    return found && PyModule_Check(found) ? PyDict_GetItemString(PyModule_GetDict(found), name)
                                          : NULL;
}

bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

/* 3.13 has no way to ask. */
bool may_jit_run(void) {
    PyObject *jit = PySys_GetObject("_jit");
    PyObject *enabled = jit ? PyObject_CallMethod(jit, "is_enabled", NULL) : NULL;
    bool may_run = PYTHON_AT_LEAST(13) && enabled != Py_False;
    Py_XDECREF(enabled);
    PyErr_Clear();
    return may_run;
}
