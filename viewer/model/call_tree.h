/* Samples gathered by their chain of methods: from the outermost inwards or, inverted, from the
 * innermost outwards. Weights are those of samples.h. */
#ifndef VIEWER_MODEL_CALL_TREE_H
#define VIEWER_MODEL_CALL_TREE_H

#include "viewer/model/samples.h"

struct call_node {
    const struct method *method; /* may be a stand-in; NULL for the root */
    struct call_node *parent;
    struct call_node **children; /* heaviest first; see call_node_expand */
    uint32_t child_count;
    uint32_t depth;
    uint64_t total;
    uint64_t self;
    struct walker *walkers; /* of an inverted node that is yet to be expanded */
    uint32_t walker_count;
    uint32_t kind_count; /* of the floats that follow the node; see call_node_part */
};

/* The part of `self` or, in an inverted tree, of `total` that is in one kind of tier, or in none
 * for TRACE_TIER_KINDS. It colours the node, so need not be exact. */
float call_node_part(const struct call_node *node, enum trace_tier_kind kind);

struct call_tree {
    struct arena arena;
    struct call_node root;
    size_t size;
    enum trace_unit unit; /* of the weights */
    uint32_t kind_count;  /* of each node but the root */
};

/* Chains deeper than TRACE_MAX_DEPTH start again under the stand-in for a cut. */
struct call_tree *call_tree_new(const struct model *model, struct lens lens);

/* It borrows from `tree`. */
struct call_tree *call_tree_invert(const struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* An inverted tree can be as large as all stacks laid end to end, so a node has children only once
 * this has been called. It does nothing to other nodes. */
void call_node_expand(struct call_tree *tree, struct call_node *node);

/* For a tree that is not inverted. `leave` may be NULL. */
typedef void call_node_visitor(const struct call_node *node, void *context);
void call_tree_walk(const struct call_node *node, call_node_visitor *enter,
                    call_node_visitor *leave, void *context);

/* Adds the nodes up by a method that `key_of` picks for each, or NULL for none. A sample counts
 * once for a method, however often it is on the stack. Gives struct method_weight, heaviest first.
 */
struct method_weight {
    const struct method *method;
    uint64_t self;
    uint64_t total;
};
typedef const struct method *call_node_key(const struct call_node *node, const void *context);
GArray *call_tree_add_up(const struct call_tree *tree, call_node_key *key_of, const void *context);

#endif
