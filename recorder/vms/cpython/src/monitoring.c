#include "monitoring.h"

#include "support.h"

enum { NO_TOOL = -1 };

bool monitoring_has_global_events;

static int tool = NO_TOOL;
static long subscribed;
static bool has_disabled;

/* Kept from the start, since the program may replace what sys.monitoring holds. */
static PyObject *monitoring, *disable, *set_events, *set_local_events;

/* Unlike a built-in function, it is called with no checks, and even at the recursion limit. */
struct callback {
    PyObject base;
    vectorcallfunc function;
};

static PyTypeObject callback_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "jitstat.callback",
    .tp_basicsize = sizeof(struct callback),
    .tp_vectorcall_offset = offsetof(struct callback, function),
    .tp_call = PyVectorcall_Call,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
};

static bool claim(int id) {
    PyErr_Clear();
    if (succeeded(PyObject_CallMethod(monitoring, "use_tool_id", "is", id, "jitstat")))
        tool = id;
    return tool == id;
}

static bool keep(PyObject **kept, const char *name) {
    Py_XSETREF(*kept, PyObject_GetAttrString(monitoring, name));
    return *kept != NULL;
}

/* Ids 3 and 4 are set aside for no one, so debuggers, coverage and cProfile keep theirs. An event
 * that an earlier recording disabled stays so in code that has not run since. */
bool monitoring_start(void) {
    PyObject *module = PySys_GetObject("monitoring");
    Py_XSETREF(monitoring, Py_NewRef(module ? module : Py_None));
    bool must_restart = has_disabled;
    has_disabled = false;
    return keep(&disable, "DISABLE") && keep(&set_events, "set_events") &&
           keep(&set_local_events, "set_local_events") && PyType_Ready(&callback_type) == 0 &&
           (claim(4) || claim(3)) &&
           (!must_restart || succeeded(PyObject_CallMethod(monitoring, "restart_events", NULL)));
}

void monitoring_stop(void) {
    if (tool == NO_TOOL)
        return;
    monitoring_set_events(0);
    for (long bit = 1; bit <= subscribed; bit *= 2)
        if (subscribed & bit && !succeeded(PyObject_CallMethod(monitoring, "register_callback",
                                                               "ilO", tool, bit, Py_None)))
            PyErr_Clear();
    if (!succeeded(PyObject_CallMethod(monitoring, "free_tool_id", "i", tool)))
        PyErr_Clear();
    subscribed = 0;
    tool = NO_TOOL;
}

long monitoring_subscribe(const char *name, vectorcallfunc function) {
    PyObject *events = PyObject_GetAttrString(monitoring, "events");
    PyObject *event = events ? PyObject_GetAttrString(events, name) : NULL;
    struct callback *callback = event ? PyObject_New(struct callback, &callback_type) : NULL;
    long bit = -1;
    if (callback) {
        callback->function = function;
        if (succeeded(
                PyObject_CallMethod(monitoring, "register_callback", "iON", tool, event, callback)))
            bit = PyLong_AsLong(event);
    }
    subscribed |= bit > 0 ? bit : 0;
    Py_XDECREF(event);
    Py_XDECREF(events);
    return bit;
}

static bool took_effect(PyObject *result) {
    if (!result)
        PyErr_Clear();
    return succeeded(result);
}

bool monitoring_set_events(long events) {
    monitoring_has_global_events = events != 0;
    return took_effect(PyObject_CallFunction(set_events, "il", tool, events));
}

bool monitoring_set_local_events(PyCodeObject *code, long events) {
    return took_effect(PyObject_CallFunction(set_local_events, "iOl", tool, code, events));
}

bool monitoring_has_rival(const PyCodeObject *code) {
    return code->_co_monitoring &&
           code->_co_monitoring->active_monitors.tools[PY_MONITORING_EVENT_INSTRUCTION] &
               ~(1 << tool);
}

PyObject *monitoring_disable(void) {
    has_disabled = true;
    return Py_NewRef(disable);
}
