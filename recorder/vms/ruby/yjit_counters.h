/* YJIT's counters, read straight from its memory. Asking Ruby for one takes microseconds, which is
 * too long to do at every exit. */
#ifndef RUBY_YJIT_COUNTERS_H
#define RUBY_YJIT_COUNTERS_H

#include <stdint.h>

/* Where YJIT keeps the counter of this name, or NULL if that cannot be found. The name must be a
 * counter's, and no compiled code may be running on another thread. */
const volatile uint64_t *yjit_counter_address(const char *name);

#endif
