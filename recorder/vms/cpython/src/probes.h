/* Finds out why a hot site is slow, by watching a few dozen of its runs.
 *
 * A site's operands are gone by the time of the events that count it. So a probe asks for an event
 * at every instruction of that one code object, and gives each up at once but at the sites that it
 * wants. That puts the code's sites back to their generic forms, and they specialise again. */
#ifndef CPYTHON_PROBES_H
#define CPYTHON_PROBES_H

#include "internals.h"

/* Returns false with an exception set. */
bool probes_start(void);

/* Starts the probes that counts have made due, and clears away those that have ended. */
void probes_attend(void);

#endif
