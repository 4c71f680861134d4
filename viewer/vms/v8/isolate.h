/* What is known of one isolate, which is V8's word for a thread with a heap of its own. Each writes
 * its own log, and becomes a process of the trace. */
#ifndef VIEWER_VMS_V8_ISOLATE_H
#define VIEWER_VMS_V8_ISOLATE_H

#include "viewer/import/output.h"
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
    TIER_GC,
    TIER_COMPILER,
    TIERS,
    TIER_LOGGING = TIERS /* no tier of the trace: it is the recorder's time */
};

#define V8_LOGGING "V8's logging"

/* V8's StateTag. */
enum state {
    STATE_JS,
    STATE_GC,
    STATE_PARSER,
    STATE_BYTECODE_COMPILER,
    STATE_COMPILER,
    STATE_OTHER,
    STATE_EXTERNAL,
    STATE_ATOMICS_WAIT,
    STATE_IDLE,
    STATE_LOGGING,
    STATE_IDLE_EXTERNAL
};

/* `code` is what was running, or NULL if the log does not know it. */
static inline enum tier tier_of(uint64_t state, const struct code *code) {
    if (state == STATE_GC)
        return TIER_GC;
    if (state >= STATE_PARSER && state <= STATE_COMPILER)
        return TIER_COMPILER;
    if (state == STATE_LOGGING)
        return TIER_LOGGING;
    if (!code || code->kind == CODE_C_LIBRARY)
        return state == STATE_EXTERNAL || state == STATE_IDLE_EXTERNAL ? TIER_EXTERNAL
                                                                       : TIER_RUNTIME;
    return code->function               ? (enum tier)code->kind
           : code->kind == CODE_HANDLER ? TIER_INTERPRETER
           : code->kind == CODE_REGEXP  ? TIER_REGEXP
                                        : TIER_BUILTIN;
}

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
    struct samples *samples;
    struct stalls *stalls;
    GArray *heap_path; /* of struct frame: the calls down to the latest heap record */
    uint32_t tiers[TIERS + 1];
    char thread[32];
    uint64_t origin; /* the time on the companion's clock at which the log's is 0, or 0 */
    bool has_usage;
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

/* A time of the companion's on the log's clock. */
static inline uint64_t isolate_time(struct isolate *isolate, uint64_t time) {
    time = isolate->origin > 0 ? MIN(time - MIN(time, isolate->origin), TRACE_MAX_TIME / 2) : 0;
    isolate->end = MAX(isolate->end, time);
    return time;
}

#endif
