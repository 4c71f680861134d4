/* What a replay knows of the definitions that it has read, by their refs in the trace. */
#ifndef VIEWER_MODEL_REFS_H
#define VIEWER_MODEL_REFS_H

#include "viewer/model/labels.h"
#include "viewer/model/matching.h"
#include "viewer/model/units.h"

struct definitions {
    struct model *model;
    struct process *process;
    struct unit_rules rules;
    struct narrowing narrowing;
    struct matching *matching;       /* NULL while there is only one process */
    bool has_kind[TRACE_CELL_KINDS]; /* of the cells that this process has defined */
    bool has_times;                  /* in any process */
    bool has_untimed_samples;        /* in a process that has ended */
    GHashTable *methods;             /* of this process, by all their fields */
    GHashTable *sites;               /* of methods that are indexed, and those with no method */
    GHashTable *stacks;
    GHashTable *phases;
    GHashTable *tiers;
    GPtrArray *by_ref[TRACE_KINDS]; /* a cell's is its tally, or NULL if it is not counted */
};

/* What a ref stands for: NULL for ref 0. */
static inline void *definitions_look_up(const struct definitions *definitions, enum trace_kind kind,
                                        uint64_t ref) {
    return definitions->by_ref[kind]->pdata[ref];
}

#endif
