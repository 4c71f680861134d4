/* Says whether one command is faster than another, from runs that were made in pairs.
 * docs/comparing.md has the rule. */
#ifndef VIEWER_COMPARE_PAIRS_H
#define VIEWER_COMPARE_PAIRS_H

#include <stdbool.h>
#include <stddef.h>

#include "viewer/compare/side.h"

/* One plain run. Times are in nanoseconds. */
struct timing {
    double wall;
    double cpu;
    double peak;       /* in bytes */
    double main_cpu;   /* of its first thread, */
    double main_queue; /* which also waited this long for a core */
};

struct pair {
    struct timing runs[SIDES];
};

/* NEW against OLD, in percent. The interval holds the truth 95 times in 100, however often one
 * looks. With too few pairs it is from -100 to infinity. */
struct estimate {
    double change, low, high;
    double old, new; /* typical values, which differ by `change` */
};

enum outcome { OUTCOME_UNSURE, OUTCOME_SAME, OUTCOME_FASTER, OUTCOME_SLOWER };

struct judgement {
    enum outcome outcome;
    size_t pairs;
    double tolerance;
    struct estimate wall, cpu, peak;
    bool discounts_queue; /* other programs kept the cores busy, and `wall` leaves out that wait */
};

/* `is_final` says that no more pairs will come, so that a weaker answer has to do. */
struct judgement pairs_judge(const struct pair *pairs, size_t count, double tolerance,
                             bool is_final);

const char *outcome_name(enum outcome outcome);

#endif
