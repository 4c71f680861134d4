/* The words and estimates that an importer gives to findings. docs/format.md has their meaning. */
#ifndef VIEWER_IMPORT_CAUSES_H
#define VIEWER_IMPORT_CAUSES_H

#include "viewer/import/output.h"

struct known_cause {
    const char *name; /* or the reason of the exits, invalidations or refusals that it explains */
    const char *explanation;
    const char *advice; /* NULL if the program cannot cure it */
    uint32_t saving;
    uint32_t reach;
    uint64_t ns_per_hit;
};

static inline uint32_t output_cause(struct output *output, const struct known_cause *known) {
    struct trace_cause cause = {.name = trace_text_of(known->name),
                                .advice = trace_text_of(known->advice),
                                .explanation = trace_text_of(known->explanation),
                                .ns_per_hit = known->ns_per_hit,
                                .saving = known->saving,
                                .reach = known->reach};
    return output_define(output, &(struct trace_event){.kind = TRACE_CAUSE, .cause = cause});
}

#endif
