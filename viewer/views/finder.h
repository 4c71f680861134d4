/* The rules that make findings, and what they share. A rule adds findings and says which time each
 * may claim; ranking and wording the rows is common to all. docs/findings.md states every rule. */
#ifndef VIEWER_VIEWS_FINDER_H
#define VIEWER_VIEWS_FINDER_H

#include "viewer/views/rows.h"

/* What it takes for a count to be worth a mention. */
enum { HOT = 1000 };

#define COUNTED(number) words_for_count(number, true).text

struct finding_site {
    const struct site *site;
    uint64_t count;
    double weight;
};

struct finding {
    const char *what;
    const char *advice; /* NULL for the rules that know no cause */
    const struct cause *cause;
    GString *evidence;
    GArray *sites; /* of struct finding_site */

    /* Where to look: the first of these that is set. */
    const struct site *site;
    const struct method *method;
    const char *where;
    enum subject subject_kind; /* for one with neither a site nor a method */
    const void *subject;

    /* How much it matters: the first of these that is not 0. */
    double weight;      /* of the samples that it claims */
    double nanoseconds; /* worked out from counts */
    struct value share; /* by a measure of the rule's own */
    uint64_t count;
    bool counts_hits; /* so `count` is a part of all hits */
    bool is_certain;  /* it is listed however little it seems to cost */
    bool is_in_library;
};

struct finder {
    const struct model *model;
    struct arena *arena; /* the table's */
    GPtrArray *findings;
    GHashTable *claims; /* see claims.h */
};

/* Runs every rule that applies. Of struct finding, in no order, and some too small to list. */
GPtrArray *find_all(const struct model *model, struct arena *arena);

/* With empty evidence and no sites. */
struct finding *finding_new(struct finder *finder, const char *what);

/* Whether a part is large enough to be listed. */
bool part_matters(double part, double whole);

bool method_is_in_library(const struct model *model, const struct method *method);

/* Appends a sentence from a trace, with a space before it and a full stop after it if need be. */
void append_sentence(GString *out, const char *sentence);

typedef void finding_rule(struct finder *finder);
finding_rule find_slow_sites, find_megamorphic_sites, find_exit_storms, find_exit_counters,
    find_refused_inlining, find_overruns, find_causes, find_recompilations, find_stuck_methods,
    find_long_warm_up;

#endif
