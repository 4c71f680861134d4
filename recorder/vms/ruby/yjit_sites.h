/* YJIT's side exits and fallbacks by site, each with its reason. A fallback is a call that compiled
 * code leaves to a helper, which looks the method up as the interpreter would. */
#ifndef RUBY_YJIT_SITES_H
#define RUBY_YJIT_SITES_H

#include "recorder/vms/ruby/hooks.h"

void yjit_sites_prepare(struct hooks *hooks);

/* Takes note of a key of YJIT's statistics. True if what it counts is then recorded by site. */
bool yjit_sites_add_key(const char *key);

/* Whether YJIT's statistics are on and give those reasons. It is safe in a signal handler. */
bool yjit_sites_count_reasons(void);

/* Forgets what YJIT's counters have gained, because a reset or a pause has come between. */
void yjit_sites_skip(void);

#endif
