/* The functions of libruby whose place a preloaded loader takes. */
#ifndef RUBY_INTERPOSE_H
#define RUBY_INTERPOSE_H

#include "recorder/vms/ruby/hooks.h"

extern struct hooks hooks;

#endif
