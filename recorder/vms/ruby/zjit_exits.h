/* ZJIT's side exits by site. */
#ifndef RUBY_ZJIT_EXITS_H
#define RUBY_ZJIT_EXITS_H

#include "recorder/vms/ruby/hooks.h"

/* Where the loader takes ZJIT's exits, Ruby's dump of them is turned off, even if nothing is
 * recorded. */
void zjit_exits_take_over(struct hooks *hooks);

#endif
