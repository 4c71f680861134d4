/* The definitions of the program's code: methods, their sites, and stacks of sites. One that was
 * seen before, in this process or another, gives the same thing again. */
#ifndef VIEWER_MODEL_CODE_DEFINITIONS_H
#define VIEWER_MODEL_CODE_DEFINITIONS_H

#include "viewer/model/refs.h"

void code_definitions_init(struct definitions *definitions);

struct method *define_method(struct definitions *definitions, const struct trace_event *event);
struct site *define_site(struct definitions *definitions, const struct trace_site *defined);

/* Hidden frames are left out, so this may be its callers' stack, or NULL. */
const struct stack *define_stack(struct definitions *definitions,
                                 const struct trace_stack *defined);

#endif
