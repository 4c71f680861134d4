/* Keeps the counts whole, and the recorder out of sight, when the process forks or ends abruptly.
 */
#ifndef CPYTHON_PROCESS_H
#define CPYTHON_PROCESS_H

#include "internals.h"

/* Returns false with an exception set. */
bool process_start(void);

#endif
