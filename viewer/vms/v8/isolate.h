/* What is known of one isolate, which is V8's word for a thread with a heap of its own. Each writes
 * its own log, and becomes a process of the trace. */
#ifndef VIEWER_VMS_V8_ISOLATE_H
#define VIEWER_VMS_V8_ISOLATE_H

#include "viewer/import/gathered.h"
#include "viewer/vms/v8/code.h"
#include "viewer/vms/v8/fields.h"

/* The first four are those of enum code_kind. */
enum tier {
    TIER_INTERPRETER,
    TIER_BASELINE,
    TIER_MAGLEV,
    TIER_TURBOFAN,
    TIER_BUILTIN,
    TIER_REGEXP,
    TIER_RUNTIME,
    TIER_EXTERNAL,
    TIER_LOGGING,
    TIER_GC,
    TIER_COMPILER,
    TIERS
};

struct totals {
    uint64_t ticks;
    uint64_t compilations;
    uint64_t deoptimisations;
    uint64_t collections;
};

struct isolate {
    struct output *output;
    struct totals *totals;
    struct scripts *scripts;
    struct code_map *code;
    struct ticks *ticks;
    struct shapes *shapes;
    struct caches *caches;
    uint32_t tiers[TIERS];
    uint64_t end; /* the latest time in the log */

    /* The latest code. It is put in the trace once the lines that describe it have been read. */
    struct code *newest;
    uint64_t newest_time;
};

/* The log gives microseconds. */
static inline bool take_time(struct isolate *isolate, struct trace_text *fields, uint64_t *time) {
    if (!take_decimal(fields, time) || *time > TRACE_MAX_TIME / 2000)
        return false;
    *time *= 1000;
    isolate->end = MAX(isolate->end, *time);
    return true;
}

#endif
