/* The cells of the time that profiling takes. */
#ifndef RECORDER_OWN_TIME_H
#define RECORDER_OWN_TIME_H

#include <stdint.h>

void own_time_add(const char *work, uint64_t nanoseconds);

/* Adds what the recorder has filed under each of its own names, where that is at least `least`. */
void own_time_collect(uint64_t least);

#endif
