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
