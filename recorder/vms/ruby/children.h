/* Warns of a Ruby that is started with an environment in which it cannot be recorded. */
#ifndef RUBY_CHILDREN_H
#define RUBY_CHILDREN_H

#include <ruby.h>

/* Wraps the methods that start a child. It does nothing unless RUBYOPT loads the adapter. */
void children_follow(void);

/* Takes the arguments of spawn, or of any method that shares their form. */
void children_check(int count, const VALUE *arguments);

#endif
