/* Phases by name, and the trees that their spans add up in. */
#ifndef VIEWER_MODEL_PHASES_H
#define VIEWER_MODEL_PHASES_H

#include "viewer/model/model.h"

GHashTable *phase_nodes_new(void);

/* The node for `phase` under `parent`, in the model's tree or in a slice's own. */
struct phase_node *phase_node_look_up(struct model *model, struct phase_node *parent,
                                      struct phase *phase);

static inline struct phase_node *phase_node_under(struct model *model, struct phase_node *parent,
                                                  struct phase *phase) {
    struct phase_node *node = phase->last_node;
    return node && node->parent == parent ? node : phase_node_look_up(model, parent, phase);
}

/* Replaces what an open span was charged earlier with what it is charged now. */
static inline void phase_node_recharge(struct phase_node *node, uint64_t earlier, uint64_t now) {
    if (node->total != UINT64_MAX)
        node->total = saturating_add(node->total - earlier, now);
}

/* The node's time less that of its children. */
uint64_t phase_node_self(const struct phase_node *node);

/* Takes note of a finished span that began in the window, in case it is among the longest. */
void phases_rank_span(struct model *model, const struct span *span);

#endif
