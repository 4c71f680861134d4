/* Compiled code that YJIT throws away, and methods that either JIT refuses to compile. */
#ifndef RUBY_HISTORY_H
#define RUBY_HISTORY_H

#include "recorder/vms/ruby/loader.h"

void history_prepare(struct hooks *hooks);

/* Takes note of a key of YJIT's statistics. True if what it counts is then recorded by site. */
bool history_add_key(const char *key);

/* Forgets what YJIT's counters have gained, because a reset or a pause has come between. */
void history_skip(void);

#endif
