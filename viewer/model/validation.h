/* Holds a trace to every rule of docs/format.md, including those that a replay forgives. */
#ifndef VIEWER_MODEL_VALIDATION_H
#define VIEWER_MODEL_VALIDATION_H

#include "viewer/model/source.h"

struct validation {
    uint64_t events;
    uint64_t processes;
    uint64_t incomplete; /* processes */
    uint64_t skipped;    /* things of a later version, which cannot be judged */
};

/* The error names the first rule that is broken, and the byte at which its event starts. */
bool validate_source(const struct source *source, struct validation *result, GError **error);

#endif
