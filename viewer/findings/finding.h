/* A finding is something that the user can change to make the program faster.
 *
 * A rule is a file of this folder and a row of FINDING_RULES. It makes findings with finding_new,
 * says where each is and why, and claims the samples that its cure would save (claims.h). Sharing
 * out time and ranking are common to all rules. docs/findings.md states each rule. */
#ifndef VIEWER_FINDINGS_FINDING_H
#define VIEWER_FINDINGS_FINDING_H

#include "viewer/base/quantity.h"
#include "viewer/model/listing.h"
#include "viewer/model/samples.h"
#include "viewer/model/site_facts.h"

/* Each rule, with the contents that a trace needs for it. They run in this order, so a rule that
 * comes after claims_settle can read the weights of other findings, but cannot claim samples. */
/* clang-format off */
#define FINDING_RULES(X)                                                                           \
    X(find_slow_sites,        HAS_HITS)                                                            \
    X(find_megamorphic_sites, HAS_TYPES)                                                           \
    X(find_exit_storms,       HAS_EXITS)                                                           \
    X(find_exit_counters,     HAS_COUNTERS)                                                        \
    X(find_refused_inlining,  HAS_INLINING)                                                        \
    X(find_overruns,          HAS_PAUSES)                                                          \
    X(find_causes,            HAS_CAUSES)                                                          \
    X(find_recompilations,    HAS_CODE)                                                            \
    X(find_stuck_methods,     HAS_CODE)                                                            \
    X(find_compiler_cost,     HAS_SAMPLED_TIME)                                                    \
    X(find_costly_callees,    HAS_CAUSES)                                                          \
    X(find_growth,            HAS_SIZES)                                                           \
    X(find_contended_locks,   HAS_WAITS)                                                           \
    X(find_vm_lock_queue,     HAS_WAITS)                                                           \
    X(find_serial_waits,      HAS_WAITS)                                                           \
    X(find_lack_of_cores,     0)                                                                   \
    X(find_collector,         HAS_SAMPLES)                                                         \
    X(find_memory_growth,     HAS_LIVE)                                                            \
    X(find_memory_peak,       HAS_LIVE)                                                            \
    X(claims_settle,          0)                                                                   \
    X(word_repeated_work,     HAS_CAUSES)                                                          \
    X(find_long_warm_up,      HAS_SAMPLES)
/* clang-format on */

/* A count below this is not worth a finding. */
enum { HOT = 1000 };

#define COUNTED(number) words_for_count(number, true).text

struct finding_site {
    const struct site *site;
    uint64_t count;
    double weight;
};

/* Findings are ranked by gain, but for these exceptions. */
enum standing {
    STANDING_OF_THE_MACHINE = -1, /* last, and not counted, since the program is not at fault */
    STANDING_BY_GAIN,
    STANDING_UNBOUNDED /* first, since its harm grows with the length of the run */
};

struct finding {
    enum trace_cause_kind kind;
    const char *what;
    const char *advice; /* NULL for a symptom, whose cause is not known */
    const struct cause *cause;
    GString *evidence;
    GArray *sites; /* of struct finding_site */

    /* Where to look: the first of these that is set, or else the costliest of `sites`. */
    const struct site *site;
    const struct method *method;
    const char *where;
    enum subject subject_kind; /* for one with neither a site nor a method */
    const void *subject;

    /* How much it matters: the first of these that is not 0. */
    double weight;      /* of the samples that it claims */
    double nanoseconds; /* worked out from counts */
    double share;       /* a percentage, by a measure of the rule's own */
    uint64_t count;
    bool counts_hits;     /* so `count` is a part of all hits */
    bool is_at_most;      /* its time is what is at stake, and no estimate of the gain */
    bool is_certain;      /* it is listed however little it seems to cost */
    double least_percent; /* of the run; with less it is not listed */
    double most_weight;   /* unless 0, a limit on `weight` that the rule knows of */
    uint64_t bytes;       /* for one that saves memory and not time */
    enum standing standing;
    bool is_of_one_trace; /* the merged traces do not show it together; see merged.h */

    /* Set by claims_settle. */
    double unshared_weight; /* that it would have, were it the only finding */
    double threads_time;    /* if it claims waits: all the time of the threads that take part */

    /* Set by findings_rank. */
    double cost; /* a percentage of the run, or NAN */
    bool is_in_library;
    const struct site *own_line; /* for one in a library: the user's line that leads to it */
};

struct finder {
    const struct model *model;
    struct arena *arena; /* holds the findings and their texts */
    GPtrArray *findings;
    GHashTable *claims; /* see claims.h */
    struct listings *listings;
};

#define DECLARE_RULE(name, needs) void name(struct finder *finder);
FINDING_RULES(DECLARE_RULE)

/* Drops what is too small, gives each finding its cost, and puts the greatest gain first. */
void findings_rank(struct finder *finder);

/* What gains are shares of, in nanoseconds: the program's CPU time or, where it was also held up,
 * as much of the time on the clock as the two explain. */
double run_time(const struct model *model);

/* With empty evidence and no sites. */
struct finding *finding_new(struct finder *finder, enum trace_cause_kind kind, const char *what);

/* A finding of a rule that holds for any VM. Its gain is what is at stake. If the VM has a cause
 * named `what`, that cause's advice is given in place of `advice`. */
struct finding *general_finding_new(struct finder *finder, enum trace_cause_kind kind,
                                    const char *what, const char *advice);

/* A finding that says where something is slow but not why. Its share is `part` of `whole`. */
struct finding *symptom_new(struct finder *finder, const char *what, const struct site *site,
                            uint64_t part, uint64_t whole);

/* Whether something was counted often enough to be a symptom, alone and as a part of `whole`. */
bool is_symptom(uint64_t count, uint64_t whole);

/* Whether causes of the kind `jit` account for a fair part of `count` slow hits or exits at the
 * site. */
bool site_is_explained(const struct model *model, const struct site *site, uint64_t count);

/* Whether samples would show the time of a method, which may be NULL. */
static inline bool was_profiled(const struct model *model, const struct method *method) {
    return method ? method->was_profiled : model->contents & HAS_SAMPLES;
}

/* Whether a part is large enough to be listed. */
bool part_matters(double part, double whole);

const char *finding_kind_name(enum trace_cause_kind kind);

/* Whether any of the findings has its gain as a part of the run's time. */
bool findings_have_times(const GPtrArray *findings);

/* Appends a sentence from a trace, with a space before it and a full stop after it if need be. */
void append_sentence(GString *out, const char *sentence);
void prepend_sentence(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
