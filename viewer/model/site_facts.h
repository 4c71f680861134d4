/* What the cells of one site say, gathered for the views that quote it. */
#ifndef VIEWER_MODEL_SITE_FACTS_H
#define VIEWER_MODEL_SITE_FACTS_H

#include "viewer/model/model.h"

/* One thing that a site saw, over the argument tuples of its frame; or one reason for exits. */
struct seen {
    const struct cell *cell; /* one of those that counted it */
    enum trace_cell_kind kind;
    uint64_t count;
    uint64_t outer;      /* of a callee's calls, those with the caller as its outer frame */
    uint64_t kind_total; /* of all things of this kind */
};

/* Arrays of struct seen: the kind that says most about the site first, then the most frequent.
 * `tuple` is a pattern, or NULL for all. */
GArray *site_feedback(const struct site *site, const char *tuple);
GArray *site_exits(const struct site *site);

/* Valid while `buffer` is. */
const char *seen_name(const struct seen *seen, char buffer[static 24]);
const char *seen_kind(const struct seen *seen);

/* By how many things of the first kind were seen. NULL if there were none. */
const char *feedback_shape(const GArray *feedback);
bool feedback_is_megamorphic(const GArray *feedback);

/* As "Circle 60%, Square 30% and 2 more", for the first kind. */
void seen_describe(GString *out, const GArray *array);

uint64_t site_exit_count(const struct site *site);

/* The cell of another kind that goes with a cell of inlining decisions, or NULL. */
const struct cell *inlining_figure(const struct model *model, const struct cell *decisions,
                                   enum trace_cell_kind kind);

/* The hottest decision about a site, preferring any that inlined: a later tier often does. `heat`
 * is how often the call ran. NULL if there was no decision. */
const struct cell *inlining_outcome(const struct model *model, const struct site *site,
                                    uint64_t *heat);

/* As "inlined f; not g: too big". Nothing if the site has no decisions. */
void site_describe_inlining(GString *out, const struct site *site);

const char *method_name(const struct method *method);

/* As "walk.py:12 in visit, LOAD_ATTR at 6", leaving out what is not known. The second
 * leaves out the bytecode. */
void site_describe(GString *out, const struct model *model, const struct site *site);
void line_describe(GString *out, const struct model *model, const struct site *site);
void method_describe(GString *out, const struct model *model, const struct method *method);

#endif
