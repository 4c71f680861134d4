/* The words and estimates that an importer gives to findings. */
#ifndef VIEWER_IMPORT_CAUSES_H
#define VIEWER_IMPORT_CAUSES_H

#include "viewer/import/output.h"

/* The fields of jitstat_cause_info, which jitstat.h explains. */
struct known_cause {
    const char *name;
    const char *advice;
    uint64_t ns_per_hit;
    const char *explanation;
    uint32_t saving;
    uint32_t reach;
    enum trace_cause_kind kind;
    const char *callee;
    const char *callee_unit;
};

uint32_t output_cause(struct output *output, const struct known_cause *known);

/* A table ends with a row that has no name. */
void output_causes(struct output *output, const struct known_cause *table);

/* Defines the cause of exits and invalidations with this reason, by the first row that fits it. In
 * such a table each name is a pattern, as a callee is. */
void output_reason(struct output *output, const struct known_cause *table, const char *reason);

struct miss {
    uint32_t site;
    const char *detail;
    uint32_t origin; /* the site to blame, if that is another */
    uint64_t group;  /* the misses of one cause and group are one finding */
    uint64_t ns_per_hit;
    bool is_sampled;
};

void output_miss(struct output *output, uint64_t time, const struct known_cause *cause,
                 struct miss miss, uint64_t count);

#endif
