/* Samples of Ruby's stacks, by tier. */
#ifndef RUBY_SAMPLES_H
#define RUBY_SAMPLES_H

#include <stdbool.h>

/* If this Ruby's frames cannot be read, it says so on stderr and samples nothing. */
void samples_start(void);
void samples_stop(void);

/* Ruby blocks every signal while it forks, so the recorder holds back the child's timer until it is
 * sure that the signal gets through. Once the fork is over, this sets the timer at once. */
void samples_restart_in_child(void);

bool samples_are_on(void);

#endif
