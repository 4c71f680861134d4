/* Records each of CPython's collections as a cycle of one slice. */
#ifndef CPYTHON_COLLECTIONS_H
#define CPYTHON_COLLECTIONS_H

#include "internals.h"

/* Returns false with an exception set. */
bool collections_start(void);

#endif
