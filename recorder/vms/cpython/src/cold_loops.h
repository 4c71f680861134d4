/* Finds hot loops that stay in the interpreter although the JIT is on. */
#ifndef CPYTHON_COLD_LOOPS_H
#define CPYTHON_COLD_LOOPS_H

#include "trails.h"

void cold_loops_add(const struct trail *trail);

/* Notes what executors say of each loop while its code is there to be read. */
void cold_loops_examine(void);

void cold_loops_report(void);
void cold_loops_see_dying_code(const PyCodeObject *code);
void cold_loops_clear(void);

#endif
