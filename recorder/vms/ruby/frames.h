/* Turns the running thread's frames into sites. These calls need Ruby's lock, and a Ruby that has
 * passed the self-test. */
#ifndef RUBY_FRAMES_H
#define RUBY_FRAMES_H

#include "recorder/vms/ruby/code.h"

/* The instruction at `pc` in the running method, or NULL if it is not there. Hold the code's lock.
 */
struct instruction *frames_instruction_at(const VALUE *pc);

/* The calls that led to the running method. It takes the code's lock. */
jitstat_stack_walker frames_walk_callers;

/* The instruction that is running or that called the running C method. It takes the code's lock. */
jitstat_site frames_current_site(void);

/* Stores `pc` in the running frame, as the compiled code that is running is about to. */
void frames_save_pc(const VALUE *pc);

#endif
