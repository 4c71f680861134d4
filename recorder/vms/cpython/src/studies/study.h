/* A study gathers evidence about one hot piece of code: whether its cost follows something that
 * grows, and whether it does the same work again. Samples choose the pieces (heat.h), a few of
 * their runs are watched (watch.h), and the evidence is weighed now and then (verdicts.h). */
#ifndef CPYTHON_STUDIES_STUDY_H
#define CPYTHON_STUDIES_STUDY_H

#include "recorder/vms/common/causes.h"
#include "studies/growth.h"
#include "studies/operands.h"
#include "studies/repeats.h"
#include "units.h"

enum { MOST_STUDIES = 64 };

enum subject {
    WHOLE_FUNCTION,
    OPERATION, /* one instruction: an operator, or a call that leaves the code of its owner */
    INNER_LOOP
};

/* How much of the CPU time a piece of code has. */
struct heat {
    uint64_t nanoseconds;
    float recent;    /* its samples, each fading with those that came after it */
    uint32_t latest; /* the number of its latest sample */
    uint32_t streak; /* how many samples in a row it had, up to that one */
};

struct study {
    enum subject subject;
    struct method *method; /* NULL once its code has died */
    struct study *next;    /* of the same method */
    struct identity *identity;
    enum owner owner;
    uint32_t first, last; /* its instructions */
    uint32_t line;        /* where it starts */
    uint32_t last_line;
    uint32_t hot_line; /* where most of its samples are */
    uint32_t hot_line_lead;
    struct operands operands;
    char name[96];                  /* of the function, or of what the operation calls */
    const struct cause_row *callee; /* if what it calls is known to be costly */
    uint8_t opcode;
    uint32_t argument;
    bool takes_slice;

    struct heat heat;
    uint32_t samples;              /* since the study began */
    uint32_t inside[MOST_STUDIES]; /* how many of those had each other study inside this one */

    bool is_watched;
    bool is_given_up; /* watching it would slow it far more than the events cost */
    int64_t credit;   /* nanoseconds that watching it may still take */
    uint32_t runs_in_burst;
    uint32_t open_count;
    struct run *open;

    uint64_t runs;
    struct growth growth;
    struct repeats repeats;
    char shape[160]; /* of the arguments of a call that was repeated */

    jitstat_miss reported;
    bool is_reported_as_repeat;
    uint64_t reported_count, reported_trials;
};

static inline bool study_is_addition(const struct study *study) {
    return study->opcode == BINARY_OP &&
           (study->argument == NB_ADD || study->argument == NB_INPLACE_ADD);
}

/* Free slots are NULL. */
extern struct study *studies[MOST_STUDIES];

#endif
