/* Spans: the program's own phases, imports, and the names of the threads that they run on. */
#ifndef CPYTHON_PHASES_H
#define CPYTHON_PHASES_H

#include "internals.h"

#include "jitstat.h"

/* The class jitstat.phase. */
extern PyType_Spec phase_spec;

/* Gives the phase to end, which is zeroed if the module is already loaded. */
jitstat_phase phases_begin_import(PyObject *module_name);

/* Gives the calling thread's lanes the name that Python has for it now. */
void phases_name_thread(void);

#endif
