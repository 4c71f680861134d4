/* Lets the recorder's thread read the stack of another thread, which may wake at any moment. While
 * it reads, the GIL cannot change hands, so a thread that waits without it cannot go on. A thread
 * that has the GIL, or needs none, can. So the unmapping of CPython's arenas and stack chunks, and
 * the freeing of code, are held back too, and a reader must load each pointer only once. */
#ifndef CPYTHON_WAITS_REMOTE_H
#define CPYTHON_WAITS_REMOTE_H

#include "internals.h"

/* It needs the GIL, and lasts for good. */
void remote_start(void);

/* False if memory is being unmapped or the GIL is changing hands just now. */
bool remote_begin_reading(void);

/* While reading: whether the thread has the GIL, and so may be running. */
bool remote_may_run(const PyThreadState *thread);

void remote_end_reading(void);

/* For a thread that is about to free code. */
void remote_await_reader(void);

#endif
