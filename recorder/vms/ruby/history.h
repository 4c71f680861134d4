/* Methods that either JIT compiles or refuses to, and compiled code that YJIT throws away. */
#ifndef RUBY_HISTORY_H
#define RUBY_HISTORY_H

#include "recorder/vms/ruby/hooks.h"

void history_prepare(struct hooks *hooks);

/* Takes note of a key of YJIT's statistics. True if what it counts is then recorded by site. */
bool history_add_key(const char *key);

/* Takes the JIT's own count of compiled methods. It does not say which it compiles when compiled
 * code calls them, so those are recorded here, with no name. */
void history_settle_compiles(uint64_t count, bool is_recorded);

/* Forgets what YJIT's counters have gained, because a reset or a pause has come between. */
void history_skip(void);

#endif
