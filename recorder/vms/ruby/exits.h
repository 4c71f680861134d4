/* ZJIT's side exits by site. */
#ifndef RUBY_EXITS_H
#define RUBY_EXITS_H

#include <ruby.h>

#include "recorder/vms/ruby/loader.h"

/* Takes over --zjit-trace-exits, if the loader was preloaded and this Ruby passes the self-test. */
void exits_start(struct exit_hook *hook, VALUE module);
void exits_stop(void);

bool exits_are_hooked(void);

/* A sentence for the trace's description if exits have no sites, and otherwise "". */
const char *exits_shortfall(void);

#endif
