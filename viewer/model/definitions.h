/* Maps one process's refs onto the model, where all processes share their methods and cells. */
#ifndef VIEWER_MODEL_DEFINITIONS_H
#define VIEWER_MODEL_DEFINITIONS_H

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

void definitions_init(struct definitions *definitions, struct model *model, struct unit_rules rules,
                      struct narrowing narrowing);
void definitions_clear(struct definitions *definitions);

/* Forgets the refs of the process before. */
void definitions_start_process(struct definitions *definitions, struct process *process);

/* Notes in the model what follows from the kinds of cell that this process has, or lacks. */
void definitions_settle(struct definitions *definitions, bool finished);

/* Any definition but a thread. */
void definitions_add(struct definitions *definitions, const struct trace_event *event);

/* What a ref stands for: NULL for ref 0. */
static inline void *definitions_look_up(const struct definitions *definitions, enum trace_kind kind,
                                        uint64_t ref) {
    return definitions->by_ref[kind]->pdata[ref];
}

#endif
