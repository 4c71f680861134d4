/* Lets the recorder's thread read the stack of another thread, which may wake at any moment. A page
 * that was found readable must stay so until the reading ends, so two things are held back for that
 * long: the unmapping of CPython's arenas and stack chunks, and the freeing of code. */
#ifndef CPYTHON_WAITS_REMOTE_H
#define CPYTHON_WAITS_REMOTE_H

#include "internals.h"

/* It needs the GIL, and lasts for good. */
void remote_start(void);

/* False if memory is being unmapped just now. */
bool remote_begin_reading(void);
void remote_end_reading(void);

/* For a thread that is about to free code. */
void remote_await_reader(void);

#endif
