/* Flight Recorder's methods, stack traces and threads, as the trace has them. */
#ifndef VIEWER_VMS_HOTSPOT_JFR_STACKS_H
#define VIEWER_VMS_HOTSPOT_JFR_STACKS_H

#include "viewer/vms/hotspot/jfr_run.h"

enum { MANY_RECEIVERS = 3 };

struct call_site {
    const struct trace_entry *site;
    uint64_t time;
    uint64_t samples;
    uint32_t declared; /* the method that C1 could not bind, or 0 */
    bool was_decided_by_c2;
    const struct trace_entry *callees[MANY_RECEIVERS];
};

struct java_stack {
    struct trace_cell cell;   /* its operands and flags */
    uint32_t compiled_method; /* that the innermost frame was inlined into, or its own */
    struct call_site *innermost;
    uint32_t depth;
    uint32_t
        thrower; /* if it is making an exception: the user's nearest site, or else any caller's */
    bool is_in_users_code; /* its innermost frame is */
    bool is_in_recorder;
    bool awaits_process;
};

struct jfr_stacks *jfr_stacks_new(struct output *output, struct java_tiers tiers);
void jfr_stacks_free(struct jfr_stacks *stacks);

/* What was looked up by its bytes in a chunk must be forgotten when that chunk ends. */
void jfr_stacks_end_chunk(struct jfr_stacks *stacks);

/* `method` may also be the callee of an inlining, which names its class by a text. */
const struct trace_entry *jfr_method(struct jfr_stacks *stacks, struct jfr_value method);
const struct trace_entry *jfr_site(struct jfr_stacks *stacks, uint32_t method, int64_t bci,
                                   int64_t line, const char *bytecode);
const struct java_stack *jfr_stack(struct jfr_stacks *stacks, struct jfr_value event);

struct call_site *jfr_call_site(struct jfr_stacks *stacks, const struct trace_entry *site);
const struct call_site *jfr_known_call_site(const struct jfr_stacks *stacks, uint32_t site);

struct java_thread {
    uint64_t id; /* the system's, or 0 for a virtual thread */
    uint32_t labels;
    bool is_recorders;
};

struct java_thread jfr_thread(struct jfr_stacks *stacks, struct jfr_value value);

#endif
