/* What a cause explains: its misses, and whatever else has the cause's name as its reason. */
#ifndef VIEWER_MODEL_CAUSE_FACTS_H
#define VIEWER_MODEL_CAUSE_FACTS_H

#include "viewer/model/units.h"

struct explained_kind {
    enum trace_cell_kind kind;
    const char *noun; /* what it counts, in the plural */
};

/* Ends with one whose noun is NULL. */
extern const struct explained_kind explained_kinds[];

/* NULL if the trace defines none of that name. */
const struct cause *cause_named(const struct model *model, const char *name);

/* The cause of a cell of one of those kinds, or NULL. */
const struct cause *cause_of(const struct model *model, const struct cell *cell);

/* The site that a cell blames, or NULL. */
const struct site *blamed_site(const struct cell *cell);

/* The cause that explains most at a site, or NULL. `count` may be NULL. */
const struct cause *site_cause(const struct model *model, const struct site *site, uint64_t *count);

static inline bool cause_is_curable(const struct cause *cause) {
    return *cause->advice;
}

/* Finds the cause that names a method as its callee, among those that `accepts` takes, and
 * remembers the answer for each method. */
typedef struct callee_index {
    const struct model *model;
    GPtrArray *causes;
    GHashTable *by_method;
} callee_index;
struct callee_index callee_index_of(const struct model *model,
                                    bool (*accepts)(const struct cause *cause));
void callee_index_clear(struct callee_index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(callee_index, callee_index_clear)

/* NULL if there is none, or no method. */
const struct cause *callee_cause(struct callee_index *index, const struct method *method);

#endif
