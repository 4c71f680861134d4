/* Lays a call tree out as a flame graph, in whole columns. The work follows the boxes that can be
 * seen, and not the size of the tree. */
#ifndef VIEWER_VIEWS_FLAME_H
#define VIEWER_VIEWS_FLAME_H

#include "viewer/compare/twins.h"
#include "viewer/model/call_tree.h"
#include "viewer/views/view.h"

struct flame {
    struct call_tree *tree;
    struct call_tree *baseline; /* or NULL */
    struct twins *twins;        /* from this run's methods to the baseline's */
};

struct flame_box {
    struct call_node *node;
    struct call_node *old; /* the same in the baseline, or NULL */
    int x;
    int width;
};

/* Boxes for `zoom`, which gets the whole width, for its callers, and for what it calls down to
 * `last_depth`. Those of one depth are in order from the left. */
GArray *flame_lay_out(const struct flame *flame, struct call_node *zoom, int width,
                      uint32_t last_depth);

/* Expands an inverted tree's nodes of at least this weight, so that no later layout has much to do.
 */
void flame_prepare(struct call_tree *tree, struct call_node *node, uint64_t least);

/* By its name or its unit. */
bool flame_matches(const struct model *model, const struct method *method, const char *pattern);

/* The outermost nodes that match, heaviest first. So that it is quick, nodes below
 * a ten-thousandth of the whole are not searched. */
GPtrArray *flame_search(const struct flame *flame, const struct model *model, const char *pattern);

/* The tier in which the node spent most of its own time. TRACE_TIER_KINDS if there is none. */
enum trace_tier_kind flame_tier_kind(const struct call_node *node);

#endif
