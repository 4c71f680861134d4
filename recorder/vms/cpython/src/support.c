#include "support.h"

#include <internal/pycore_interp.h>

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

#if HAS_GIL
void begin_exclusive(void) {}
void end_exclusive(void) {}
#else
static PyMutex mutex;
static pid_t locked_in; /* a forked child has the lock, but not the thread that held it */
static unsigned turns;  /* shows ThreadSanitizer the order, since it cannot see inside CPython */

void begin_exclusive(void) {
    pid_t process = getpid();
    pid_t earlier = __atomic_exchange_n(&locked_in, process, __ATOMIC_SEQ_CST);
    if (earlier != 0 && earlier != process)
        mutex = (PyMutex){0};
    PyMutex_Lock(&mutex);
    __atomic_fetch_add(&turns, 1, __ATOMIC_ACQUIRE);
}

void end_exclusive(void) {
    __atomic_fetch_add(&turns, 1, __ATOMIC_RELEASE);
    PyMutex_Unlock(&mutex);
}
#endif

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

bool is_jit_on(void) {
#if HAS_JIT
    return PyInterpreterState_Get()->jit;
#else
    return false;
#endif
}
