/* How time grows with the size of the input, in a trace of --scale. docs/growth.md has the rules.
 */
#ifndef VIEWER_COMPARE_GROWTH_H
#define VIEWER_COMPARE_GROWTH_H

#include "viewer/model/samples.h"

enum { MOST_SIZES = 16 };

struct size {
    double value;
    const char *text; /* interned; it names the cells of this size */
    bool has_calls;
};

/* Some samples at each size, and the power of the size that fits them. */
struct series {
    uint64_t time[MOST_SIZES];
    uint64_t samples[MOST_SIZES];
    double exponent;       /* NAN with too few samples, or sizes that are too close */
    double least_exponent; /* that the number of samples allows */
};

struct method_growth {
    const struct method *method;
    struct series total;
    uint64_t calls[MOST_SIZES]; /* 0 where they were not counted */
    double calls_exponent;      /* or NAN */

    /* Of the samples in which this is the innermost method that could be at fault. */
    struct series blamed;
    bool may_be_at_fault;
    bool is_at_fault;               /* it is the function to change */
    const struct cell *last_sample; /* a sample counts once, however often the method is in it */
};

struct growth {
    const struct model *model;
    struct size sizes[MOST_SIZES]; /* rising */
    unsigned size_count;
    struct series whole;
    GPtrArray
        *methods; /* of struct method_growth: those at fault, then by time at the largest size */
    GHashTable *by_method;
};

struct growth *growth_new(const struct model *model);
void growth_free(struct growth *growth);

/* Whether the largest size is too near the smallest for an exponent to mean anything. */
static inline bool sizes_are_too_close(double smallest, double largest) {
    return largest < 2 * smallest;
}

/* Why the runs cannot show how time grows, as a sentence; or NULL. */
const char *growth_obstacle(const struct growth *growth, struct arena *arena);

/* Whether a large method is so near the threshold that one slow run could decide it. */
bool growth_is_in_doubt(const struct growth *growth);

/* The time at one size or, where the VM gives none, the number of samples. */
double growth_weight(const struct growth *growth, const struct series *series, unsigned size);

/* The frame that a sample is blamed on. Its site is NULL if there is none. */
struct stack growth_blame(const struct growth *growth, const struct cell *sample);

#endif
