/* How the time of a run adds up: CPU time that was sampled and that was not, and waiting. */
#ifndef VIEWER_MODEL_ACCOUNT_H
#define VIEWER_MODEL_ACCOUNT_H

#include "viewer/model/model.h"

/* In nanoseconds, within the window. */
struct account {
    uint64_t elapsed;
    bool has_cpu; /* false too if CPU time was read too seldom to tell the window's */
    uint64_t cpu;
    bool has_unsampled; /* it has the CPU time, and all of the samples, as times */
    uint64_t sampled;
    uint64_t unsampled;
    uint64_t recorder; /* a part of `unsampled` */
    uint64_t untraced; /* another: that of processes with no trace, such as other programs */

    /* These three are all of the waiting, summed over threads. */
    uint64_t idle;
    uint64_t for_a_core;
    uint64_t held_up;
};

struct account account_of(const struct model *model);

/* The CPU time that was the program's own, sampled or not. */
uint64_t account_own_cpu(const struct account *account);

/* The part of that which has no samples. */
uint64_t account_own_unsampled(const struct account *account);

/* Whether the program spent more time held up than running, and left its core mostly unused. */
bool account_mostly_waits(const struct account *account);

/* Whether so much of the time that it could have run was spent waiting for a core that the machine
 * is to blame. */
bool account_lacks_cores(const struct account *account);

/* Whether samples cover less than half of the CPU time. */
bool account_is_thin(const struct account *account);

#endif
