/* In a profile, hits are counted only in windows: under a millisecond in sixteen, at random.
 *
 * A window must be opened with the GIL and between two instructions, which a signal handler cannot
 * know. So a thread of the adapter's own asks CPython for a pending call, which opens it. The
 * window's own events then close it. */
#ifndef CPYTHON_WINDOWS_H
#define CPYTHON_WINDOWS_H

#include "internals.h"

/* Recording may be on a lease: it lasts while another process holds a lock on a file. */
struct lease {
    char *path;                /* NULL for none */
    void (*end_at_once)(void); /* called on the adapter's thread, with no GIL, */
    int (*tidy_up)(void *);    /* and this as a pending call */
};

/* It takes over `lease.path`. */
void windows_start(struct lease lease);
void windows_stop(void);

/* Ends the thread and starts it again, as around a fork. They do nothing outside a profile. */
void windows_pause(void);
void windows_resume(void);

/* Whether counting is slowing the program now. Safe in a signal handler. */
bool windows_distort_time(void);

#endif
