/* Matches the methods of two versions of a program, which may lie in different files or folders. */
#ifndef VIEWER_COMPARE_VERSIONS_H
#define VIEWER_COMPARE_VERSIONS_H

#include "viewer/compare/side.h"
#include "viewer/model/samples.h"

struct match {
    const struct method *methods[SIDES];
    size_t likeness;   /* of their units */
    uint32_t distance; /* in lines */
};

/* Of struct match, for the methods that ran or were sampled. None is in two matches. */
GArray *versions_match(const struct model *const *models, struct lens lens);

/* The folders to strip from the units of both runs, so that two checkouts or two installed
 * versions get the same names. The caller frees the list. */
char **versions_prefixes(const struct model *old, const struct model *new);

#endif
