/* Turns Ruby's control frames into sites. This alone knows Ruby's private layouts. Call nothing
 * here unless frames_self_test has passed, and then only from the one Ractor. */
#ifndef RUBY_FRAMES_H
#define RUBY_FRAMES_H

#include <ruby.h>

#include "jitstat.h"

/* NULL if this Ruby is laid out as expected, and otherwise what is wrong. It runs two lines of
 * Ruby, too few times to get them compiled, and cannot crash on a wrong layout. */
const char *frames_self_test(VALUE module);

/* The instruction at `pc` in the running method. A zeroed site if `pc` is not in that method. */
jitstat_site frames_site_at(const VALUE *pc);

/* The calls that led to the running method. */
jitstat_stack_walker frames_walk_callers;

/* Stores `pc` in the running frame, as the exit that is under way is about to. */
void frames_save_pc(const VALUE *pc);

#endif
