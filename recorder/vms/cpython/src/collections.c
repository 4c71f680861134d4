#include "collections.h"

#include "jitstat.h"
#include "phases.h"
#include "recorder/vms/common/causes.h"

#include <stdatomic.h>

static _Thread_local bool is_requested;

/* CPython runs one collection at a time. */
static jitstat_span cycle;
static _Atomic(const PyThreadState *) collecting_thread;

static PyObject *callbacks;
static PyObject *callback;
static PyCFunctionObject *collect_function;
static PyMethodDef *plain_collect;

typedef PyObject *fast_function(PyObject *, PyObject *const *, Py_ssize_t, PyObject *);
static fast_function *original_collect;

static PyObject *collect(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                         PyObject *keywords) {
    is_requested = true;
    PyObject *result = original_collect(module, arguments, count, keywords);
    is_requested = false;
    return result;
}

/* Unlike intercept(), this keeps the calling convention, so a hot call stays specialised. */
static void watch_requests(PyObject *gc) {
    static PyMethodDef definition;
    PyObject *function = PyDict_GetItemString(PyModule_GetDict(gc), "collect");
    if (!function || !PyCFunction_CheckExact(function) ||
        PyCFunction_GetFlags(function) != (METH_FASTCALL | METH_KEYWORDS))
        return;
    collect_function = (PyCFunctionObject *)Py_NewRef(function);
    plain_collect = collect_function->m_ml;
    definition = *plain_collect;
    original_collect = (fast_function *)(void (*)(void))definition.ml_meth;
    definition.ml_meth = (PyCFunction)(void (*)(void))collect;
    collect_function->m_ml = &definition;
}

/* CPython gives no reason, so these are the only ones that can be known. */
static const char *reason(void) {
    if (is_requested)
        return "gc.collect";
    return vm_is_finalizing() ? "shutdown" : "automatic";
}

static long long number_in(PyObject *dict, const char *key) {
    PyObject *value = PyDict_GetItemString(dict, key);
    return value && PyLong_Check(value) ? PyLong_AsLongLong(value) : -1;
}

static void begin_collection(PyObject *details) {
    char kind[48];
    snprintf(kind, sizeof kind, "generation %lld", number_in(details, "generation"));
    phases_name_thread();
    cycle = jitstat_gc_begin_cycle(kind, reason());
    jitstat_gc_begin_slice(cycle, reason(), 0, NULL);
}

static void end_collection(PyObject *details) {
    static const char *const counts[] = {"collected", "uncollectable", "candidates"};
    jitstat_gc_end_slice(NULL);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (number_in(details, counts[i]) >= 0)
            jitstat_set_number(cycle, counts[i], number_in(details, counts[i]));
    jitstat_close_span(cycle);
}

static PyObject *on_collection(PyObject *Py_UNUSED(self), PyObject *arguments) {
    PyObject *stage = NULL;
    PyObject *details = NULL;
    if (!PyArg_ParseTuple(arguments, "UO!", &stage, &PyDict_Type, &details))
        return NULL;
    if (PyUnicode_CompareWithASCIIString(stage, "start") == 0) {
        atomic_exchange(&collecting_thread, PyThreadState_Get());
        begin_collection(details);
    } else if (collecting_thread) {
        end_collection(details);
        collecting_thread = NULL;
    }
    Py_RETURN_NONE;
}

/* They have no times, so they cannot be cycles. With them, the totals are gc.get_stats(). */
static bool count_earlier_collections(PyObject *gc) {
    PyObject *generations = PyObject_CallMethod(gc, "get_stats", NULL);
    if (!generations)
        return false;
    for (Py_ssize_t i = 0; i < PyList_Size(generations); i++) {
        char path[80];
        snprintf(path, sizeof path, "collections before recording/generation %zd", i);
        long long count = number_in(PyList_GET_ITEM(generations, i), "collections");
        if (count > 0)
            jitstat_add(jitstat_define_counter(path), (uint64_t)count);
    }
    Py_DECREF(generations);
    return true;
}

/* It words the viewer's finding. */
static const struct cause_row collector = CAUSE(
    "collector",
    "CPython looks for cycles whenever containers have multiplied, even if none is garbage.",
    "If these objects stay alive, call `gc.set_threshold(100_000)` first, and `gc.freeze()` once "
    "they are loaded.",
    .info.kind = JITSTAT_CAUSE_GC);

bool collections_start(void) {
    jitstat_define_cause_as(&collector.info);
    static PyMethodDef definition = {"jitstat", on_collection, METH_VARARGS, NULL};
    PyObject *gc = PyImport_ImportModule("gc");
    callbacks = gc ? PyObject_GetAttrString(gc, "callbacks") : NULL;
    callback = callbacks ? PyCFunction_New(&definition, NULL) : NULL;
    bool started =
        callback && count_earlier_collections(gc) && PyList_Append(callbacks, callback) == 0;
    if (started)
        watch_requests(gc);
    Py_XDECREF(gc);
    return started;
}

void collections_stop(void) {
    for (Py_ssize_t i = callback ? PyList_Size(callbacks) - 1 : -1; i >= 0; i--)
        if (PyList_GET_ITEM(callbacks, i) == callback)
            PyList_SetSlice(callbacks, i, i + 1, NULL);
    if (collect_function)
        collect_function->m_ml = plain_collect;
    Py_CLEAR(collect_function);
    Py_CLEAR(callback);
    Py_CLEAR(callbacks);
    collecting_thread = NULL;
}

bool collections_are_running_on(const PyThreadState *thread) {
    return collecting_thread == thread;
}
