/* What findings say of V8's troubles. */
#ifndef VIEWER_VMS_V8_CAUSES_H
#define VIEWER_VMS_V8_CAUSES_H

#include "viewer/import/output.h"

/* A cache is megamorphic for its many shapes, or else for its many keys. */
uint32_t megamorphic_cause(struct output *output, bool has_many_shapes);

/* `site` is slowed by the `delete` at `origin`. */
void blame_delete(struct output *output, uint64_t time, uint32_t site, uint32_t origin,
                  const char *detail);

/* Gives a reason for throwing code away its advice, if it is a known one. */
void explain_deoptimisation(struct output *output, const char *reason);

#endif
