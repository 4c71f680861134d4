/* Samples of Ruby's stacks: CPU time by tier, waits, and allocations. */
#ifndef RUBY_SAMPLES_H
#define RUBY_SAMPLES_H

#include <stdbool.h>

/* If this Ruby's frames cannot be read, it says so on stderr and samples nothing. */
void samples_start(bool has_allocations);
void samples_stop(void);

#endif
