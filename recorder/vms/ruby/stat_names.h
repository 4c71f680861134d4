/* What each key of a JIT's statistics means, and its place in the tree of counters. */
#ifndef RUBY_STAT_NAMES_H
#define RUBY_STAT_NAMES_H

#include "jitstat.h"

enum jit { NO_JIT, ZJIT, YJIT };

enum stat_role {
    STAT_COUNTER,
    STAT_SPARSE,  /* one of a counter for every opcode, which is left out until it moves */
    STAT_DETAIL,  /* a counter for one C function, which JITSTAT_LEVEL=basic turns off */
    STAT_TOTAL,   /* the sum of the counters below its path, which the viewer adds up itself */
    STAT_DERIVED, /* a sum across groups, which has no place in the tree */
    STAT_GAUGE
};

struct stat_name {
    enum stat_role role;
    jitstat_unit unit;
    char path[1024];
};

struct stat_name stat_name_of(enum jit jit, const char *key);

/* Declares the ratios that can be worked out once this key exists. */
void stat_define_ratios(enum jit jit, const char *key);

#endif
