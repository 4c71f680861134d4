/* Finds the lines that keep an event loop from its other tasks. */
#ifndef CPYTHON_WAITS_STALLS_H
#define CPYTHON_WAITS_STALLS_H

#include "trails.h"

#include <stdatomic.h>

/* Whether there is an event loop to watch, so that trails of waiting threads are of use. */
extern atomic_bool stalls_are_wanted;

void stalls_see(const struct trail *trail);

/* The calling thread's loop has spent this stretch of the monotonic clock in one callback. */
void stalls_judge(uint64_t from, uint64_t to, size_t tasks_held_up);

void stalls_report(void);
void stalls_see_dying_code(const PyCodeObject *code);
void stalls_clear(void);

#endif
