/* Finds a further process's methods among those of the processes before it. */
#ifndef VIEWER_MODEL_MATCHING_H
#define VIEWER_MODEL_MATCHING_H

#include "viewer/model/model.h"

struct matching;

struct matching *matching_new(struct model *model);
void matching_free(struct matching *matching);

/* Methods match by order of line, so all of a process's are announced, in order of ref, and then
 * matched at once, before the process is replayed. `unit` is interned. */
void matching_announce(struct matching *matching, const char *unit,
                       const struct trace_method *method);
void matching_match(struct matching *matching, bool is_same_run);

/* NULL for one that is new. */
struct method *matching_method(const struct matching *matching, uint32_t ref);

#endif
