/* YJIT's side exits by site, each with its reason. */
#ifndef RUBY_YJIT_SITES_H
#define RUBY_YJIT_SITES_H

#include "recorder/vms/ruby/loader.h"

void yjit_sites_prepare(struct hooks *hooks);

/* Takes note of a key of YJIT's statistics, the first time that it is read. */
void yjit_sites_add_key(const char *key);

/* Forgets what YJIT's counters have gained, because a reset or a pause has come between. */
void yjit_sites_skip(void);

#endif
