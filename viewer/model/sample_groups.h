/* Adds samples up by a line of source, by a tag such as a method or a name, or by both. */
#ifndef VIEWER_MODEL_SAMPLE_GROUPS_H
#define VIEWER_MODEL_SAMPLE_GROUPS_H

#include "viewer/model/samples.h"

struct sample_group {
    const struct site *site; /* that of its heaviest sample; may be NULL */
    const void *tag;         /* the caller's own; may be NULL */
    GPtrArray *samples;
    const struct cell *heaviest;
    double heaviest_weight;
    double weight;
};

typedef struct sample_groups {
    GPtrArray *all;
    GHashTable *by_line;
    double weight;
} sample_groups;

struct sample_groups groups_new(void);
void groups_clear(struct sample_groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample_groups, groups_clear)

/* The sample weighs its amount, or `weight`. */
void groups_add(struct sample_groups *groups, const struct site *site, const void *tag,
                const struct cell *sample);
void groups_add_weighed(struct sample_groups *groups, const struct site *site, const void *tag,
                        const struct cell *sample, double weight);

/* NULL past the last. Asking for the first puts them in order, heaviest first. */
const struct sample_group *groups_at(struct sample_groups *groups, guint index);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FOR_EACH_GROUP(name, groups)                                                               \
    for (guint index_ = 0, once_ = 1; once_; once_ = 0)                                            \
        for (const struct sample_group *name; (name = groups_at(groups, index_)); index_++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The detail with the most weight, such as a type or a lock's holder; or NULL. */
const char *group_detail(const struct sample_group *group);

#endif
