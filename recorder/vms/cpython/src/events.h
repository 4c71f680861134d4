/* The sys.monitoring callbacks, which turn CPython's events into counts. */
#ifndef CPYTHON_EVENTS_H
#define CPYTHON_EVENTS_H

#include "internals.h"

/* Follows every frame that starts from now on. Returns false with an exception set. */
bool events_start(bool with_types);

#endif
