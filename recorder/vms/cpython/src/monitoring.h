/* The adapter's one tool in sys.monitoring. */
#ifndef CPYTHON_MONITORING_H
#define CPYTHON_MONITORING_H

#include "internals.h"

#include <internal/pycore_instruments.h>

/* The arguments start with the code object and the offset of the instruction. */
#define CALLBACK(name)                                                                             \
    static PyObject *name(PyObject *Py_UNUSED(self), PyObject *const *arguments,                   \
                          size_t Py_UNUSED(count), PyObject *Py_UNUSED(keywords))

static inline uint32_t unit_at(PyObject *offset) {
    return (uint32_t)PyUnstable_Long_CompactValue((PyLongObject *)offset) / sizeof(_Py_CODEUNIT);
}

enum {
    START_EVENT = 1 << PY_MONITORING_EVENT_PY_START,
    RETURN_EVENT = 1 << PY_MONITORING_EVENT_PY_RETURN,
    CALL_EVENTS = START_EVENT | RETURN_EVENT | 1 << PY_MONITORING_EVENT_PY_RESUME |
                  1 << PY_MONITORING_EVENT_PY_YIELD,
    INSTRUCTION_EVENT = 1 << PY_MONITORING_EVENT_INSTRUCTION,
};

/* Claims the tool. Returns false with an exception set. */
bool monitoring_start(void);
void monitoring_stop(void);

/* Returns the event's bit, or -1 with an exception set. */
long monitoring_subscribe(const char *name, vectorcallfunc function);

/* Whether every frame raises events now, as in exact counting or in a window. */
extern bool monitoring_has_global_events;

/* These leave no exception, and say whether they took effect. */
bool monitoring_set_events(long events);
bool monitoring_set_local_events(PyCodeObject *code, long events);

/* Whether another tool hears of each instruction of this code, as a debugger may. */
bool monitoring_has_rival(const PyCodeObject *code);

/* What a callback returns to hear no more of this event at this instruction. */
PyObject *monitoring_disable(void);

#endif
