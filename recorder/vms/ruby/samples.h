/* Samples of Ruby's stacks, by tier. */
#ifndef RUBY_SAMPLES_H
#define RUBY_SAMPLES_H

#include <stdbool.h>

/* If this Ruby's frames cannot be read, it says so on stderr and samples nothing. */
void samples_start(void);
void samples_stop(void);
bool samples_are_on(void);

#endif
