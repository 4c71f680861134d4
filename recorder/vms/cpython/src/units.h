/* Which units are libraries, and the text of code that has no file. */
#ifndef CPYTHON_UNITS_H
#define CPYTHON_UNITS_H

#include "internals.h"

void units_start(void);

/* Whether it is frozen, in the standard library or in a site-packages. Safe in a signal handler. */
bool unit_is_library(const char *unit);

/* For code that has just been made, while the call that compiles it is still on the stack. */
void units_see_new_code(PyCodeObject *code);

/* This waits for the end of a recording, since only then is it known that a name such as
 * "<string>" has stood for one text alone. It needs no interpreter. */
void units_hand_over_texts(void);

#endif
