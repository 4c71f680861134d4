/* Maps one process's refs onto the model, where all processes share their methods and cells. */
#ifndef VIEWER_MODEL_DEFINITIONS_H
#define VIEWER_MODEL_DEFINITIONS_H

#include "viewer/model/refs.h"

void definitions_init(struct definitions *definitions, struct model *model, struct unit_rules rules,
                      struct narrowing narrowing);
void definitions_clear(struct definitions *definitions);

/* Forgets the refs of the process before. */
void definitions_start_process(struct definitions *definitions, struct process *process);

/* Notes in the model what follows from the kinds of cell that this process has, or lacks. */
void definitions_settle(struct definitions *definitions, bool finished);

/* Any definition but a thread. */
void definitions_add(struct definitions *definitions, const struct trace_event *event);

#endif
