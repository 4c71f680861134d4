/* A profile's housekeeping needs the GIL and a moment between two instructions, which neither a
 * signal handler nor the recorder's thread has. So a chore asks CPython for a pending call, a tick,
 * about 125 times a second. No tick comes while no thread runs Python. */
#ifndef CPYTHON_TICKS_H
#define CPYTHON_TICKS_H

#include "internals.h"

/* A recording may be on a lease: it lasts while another process holds a lock on a file. */
struct lease {
    const char *path;          /* NULL for none */
    int (*finish)(void *);     /* a pending call that ends the recording in good order */
    void (*end_at_once)(void); /* called with no GIL, if the program does not wake for that */
};

/* With no function, only the lease is watched. */
void ticks_start(void (*function)(void), struct lease new_lease);
void ticks_stop(void);

#endif
