/* Keeps the counts whole, and the recorder out of sight, when the process forks or ends abruptly.
 */
#ifndef CPYTHON_PROCESS_H
#define CPYTHON_PROCESS_H

#include "internals.h"

void process_start(void);
void process_stop(void);

#endif
