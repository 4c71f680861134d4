#include "support.h"

static void *checked(void *memory) {
    static bool warned;
    if (!memory && !warned) {
        warned = true;
        fputs("jitstat: out of memory; some of Python's counts are left out\n", stderr);
    }
    return memory;
}

void *allocate(size_t size) {
    return checked(calloc(1, size ? size : 1));
}

void *make_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    size_t larger = *capacity ? 2 * *capacity : 4;
    void *grown = checked(realloc(items, larger * item_size));
    if (grown)
        *capacity = larger;
    return grown;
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
