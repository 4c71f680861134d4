/* Maps one process's refs onto the model, where all processes share their methods and cells. */
#ifndef VIEWER_MODEL_DEFINITIONS_H
#define VIEWER_MODEL_DEFINITIONS_H

#include "viewer/model/matching.h"

struct definitions {
    struct model *model;
    struct process *process;
    char *const *strip_prefixes;
    struct matching *matching; /* NULL while there is only one process */
    GHashTable *stacks;
    GHashTable *phases;
    GPtrArray *by_ref[TRACE_THREAD + 1]; /* a cell's is its tally, or NULL for an unknown kind */
};

void definitions_init(struct definitions *definitions, struct model *model,
                      char *const *strip_prefixes);
void definitions_clear(struct definitions *definitions);

/* Forgets the refs of the process before. */
void definitions_start_process(struct definitions *definitions, struct process *process);

/* The unit as the model keeps it: interned, and without a prefix that is to be stripped. */
const char *definitions_unit(struct definitions *definitions, struct trace_text unit);

void definitions_add(struct definitions *definitions, const struct trace_event *event);

#endif
