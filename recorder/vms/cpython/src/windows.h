/* In a profile, hits are counted only in windows of under a millisecond. A tick opens one, and the
 * window's own events close it. */
#ifndef CPYTHON_WINDOWS_H
#define CPYTHON_WINDOWS_H

#include "internals.h"

/* They are rare where allocations take much of the budget. */
void windows_start(bool are_rare);
void windows_stop(void);

/* For a tick. Returns whether a window is open now. */
bool windows_open_if_due(void);

/* How long windows have been open in all. */
uint64_t windows_nanoseconds(void);

/* Whether counting is slowing the program now. Safe in a signal handler. */
bool windows_distort_time(void);

#endif
