/* Reads the calls that start a child, so that one that will not be recorded can be named. */
#ifndef RUBY_SPAWNS_H
#define RUBY_SPAWNS_H

#include <ruby.h>

/* Wraps the methods that start a child. It does nothing unless RUBYOPT loads the adapter. */
void spawns_follow(void);

/* Takes the arguments of spawn, or of any method that shares their form. */
void spawns_check(int count, const VALUE *arguments);

#endif
