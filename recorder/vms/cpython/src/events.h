/* The sys.monitoring callbacks, which turn CPython's events into counts. */
#ifndef CPYTHON_EVENTS_H
#define CPYTHON_EVENTS_H

#include "internals.h"

struct event_options {
    bool with_types;
    bool is_in_windows; /* events come only in short stretches, so a span could lose its end */
};

/* Registers the callbacks. Returns false with an exception set. */
bool events_start(struct event_options options);

/* Follows every frame that starts from now on, and any that is adopted. `function` is called
 * once in every few events, at a moment when it may change what is monitored. */
void events_follow(void (*function)(void));
void events_ignore(void);

#endif
