/* Keeps the exits view equal to ZJIT's exit counters. Each exit that Ruby counted is either
 * explained at its site as it happens, or settled later at a site with no method. */
#ifndef RUBY_ZJIT_REASONS_H
#define RUBY_ZJIT_REASONS_H

#include <ruby.h>
#include <stdbool.h>

struct reason {
    const char *name;
    VALUE key;          /* of its counter, which is a pinned symbol; 0 if ZJIT counts none */
    uint64_t explained; /* how much of that counter the trace accounts for */
    struct reason *next;
};

/* The reason for a new key of ZJIT's statistics, or NULL if the key is not an exit counter. */
struct reason *reasons_add(ID key);

/* Accounts for a counter up to this value. */
void reasons_settle(struct reason *reason, uint64_t value, bool is_recorded);

/* Why the exit that is under way happens: compiled code has just raised one counter, so that one
 * is ahead of what is explained. NULL if that leaves any doubt. It allocates no Ruby object. */
struct reason *reasons_find_current(void);

#endif
