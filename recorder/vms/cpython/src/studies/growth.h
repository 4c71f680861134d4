/* The evidence that the cost of one function or operation follows something that keeps growing.
 *
 * Three things must hold of a length. It changes in small steps, so the work is done about once for
 * each item. It belongs to the same collection from one step to the next, and not to inputs that
 * happen to come in order of size. And runs take longer in proportion to it. Shrinking counts too,
 * and so does a position in a collection, which shows a search that starts again each time.
 */
#ifndef CPYTHON_STUDIES_GROWTH_H
#define CPYTHON_STUDIES_GROWTH_H

#include "studies/length.h"

enum { MOST_SERIES = 48 };

/* Start with a zeroed one. */
struct growth {
    struct series *series[MOST_SERIES];
    size_t count;
    uint64_t runs;
    uint64_t nanoseconds;
};

/* For lengths_find, whose context is the growth. */
bool growth_has_name(uint64_t key, const void *growth);

/* `follows_last` is whether no run came between this one and the one before. */
void growth_add(struct growth *growth, const struct lengths *lengths, uint64_t nanoseconds,
                bool follows_last);

struct growth_point {
    double length;
    double nanoseconds;
};

struct growth_verdict {
    const struct length *what;     /* as it was first seen */
    struct growth_point low, high; /* the median runs at short and long lengths; `low` may be 0 */
    bool shrinks;
    bool is_level; /* it is long, and does not grow */
    double share;  /* of the watched time, in runs that had this length */
};

/* Returns false unless the evidence is clear. `is_addition` is whether the code is one `+`. */
bool growth_judge(const struct growth *growth, bool is_addition, struct growth_verdict *verdict);

/* For code that is known to go through all of its input. Returns whether that is one long
 * collection, of which little can have changed between runs. `share` is the code's, of CPU time. */
bool growth_judge_scan(const struct growth *growth, double share, struct growth_verdict *verdict);

void growth_free(struct growth *growth);

#endif
