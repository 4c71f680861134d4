#include "support.h"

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
