/* Reads the stack of a thread that waits, and says what it waits for. */
#ifndef RUBY_WAITS_H
#define RUBY_WAITS_H

#include "jitstat.h"

/* It runs on the recorder's thread. */
jitstat_sampler waits_take_sample;

#endif
