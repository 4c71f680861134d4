/* Gives the JIT that the program chose the options that recording needs. Flags in RUBYOPT would not
 * do: an older Ruby refuses them, and so does one that is told to use the other JIT. */
#ifndef RUBY_JIT_OPTIONS_H
#define RUBY_JIT_OPTIONS_H

#include "recorder/vms/ruby/hooks.h"

/* A preloaded loader calls these just before Ruby sets up each JIT, whether it is on or not. */
void jit_options_before_yjit(struct hooks *hooks, bool is_on);
void jit_options_before_zjit(struct hooks *hooks, bool is_on);

/* Does what is left to do when the adapter is loaded, which without the preload is everything. */
void jit_options_finish(struct hooks *hooks);

#endif
