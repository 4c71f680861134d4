/* What findings say of V8's troubles. */
#ifndef VIEWER_VMS_V8_CAUSES_H
#define VIEWER_VMS_V8_CAUSES_H

#include "viewer/import/output.h"

/* The frame at which a thread waits for its event loop to have work. */
#define IDLE_LOOP "(event loop idle)"

/* Those that need no miss: costly callees, and V8's wording for the viewer's own rules. */
void define_standing_causes(struct output *output);

enum megamorphism { MANY_SHAPES, MANY_STRINGS, MANY_KEYS };
uint32_t megamorphic_cause(struct output *output, enum megamorphism kind);

/* `site` is slowed by the `delete` at `origin`. */
void blame_delete(struct output *output, uint64_t time, uint32_t site, uint32_t origin,
                  const char *detail);
void blame_json_copy(struct output *output, uint64_t time, uint32_t ref,
                     const struct trace_site *site);
void blame_stalls(struct output *output, uint64_t time, uint32_t site, const char *detail,
                  uint64_t count, uint64_t nanoseconds_each);

/* Gives a reason for throwing code away its advice, if it is a known one. */
void explain_deoptimisation(struct output *output, const char *reason);

#endif
