/* When processes are merged, decides which methods of the next one the model already has.
 *
 * Methods with the same unit and name, such as the lambdas of a file, are paired in order of
 * line. That takes all of them, so a process's methods are read ahead of its counts. */
#ifndef VIEWER_MODEL_MATCHING_H
#define VIEWER_MODEL_MATCHING_H

#include "viewer/model/model.h"

struct matching;

struct matching *matching_new(struct model *model);
void matching_free(struct matching *matching);

/* Announce every method of the process in order of ref, then match once, then replay the process.
 * `unit` is interned. */
void matching_announce(struct matching *matching, const char *unit,
                       const struct trace_method *method);
void matching_match(struct matching *matching, bool is_same_run);

/* The model's method for this ref, or NULL if it has none yet. */
struct method *matching_method(const struct matching *matching, uint32_t ref);

#endif
