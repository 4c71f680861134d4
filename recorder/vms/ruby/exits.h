/* ZJIT's side exits by site. */
#ifndef RUBY_EXITS_H
#define RUBY_EXITS_H

#include <ruby.h>

#include "recorder/vms/ruby/loader.h"

/* If the loader was preloaded, --zjit-trace-exits is there for jitstat's sake. So Ruby's own slow
 * tracing and its dump are turned off, whether or not exits are then recorded. */
void exits_take_over(struct exit_hook *offered);

/* Records the exits that were taken over, if this Ruby passes the self-test. */
void exits_start(VALUE module);
void exits_stop(void);

bool exits_are_hooked(void);

/* A sentence for the trace's description if exits have no sites, and otherwise "". */
const char *exits_shortfall(void);

#endif
