/* MoarVM's static frames, and what refers to them without their file: calls and inlining.
 *
 * A cuid is unique only within a compilation unit, so a name and a cuid are an alias that may fit
 * several frames. Aliases are settled when the run ends and all its frames are known. */
#ifndef VIEWER_VMS_MOARVM_FRAMES_H
#define VIEWER_VMS_MOARVM_FRAMES_H

#include "viewer/import/output.h"

struct frame {
    uint32_t method;
    bool specialized;
    uint64_t update;    /* the last one that listed it */
    uint64_t hits;      /* as of then */
    GPtrArray *tallies; /* its cells, since the VM last aged it out */
};

struct frames {
    struct output *output;
    GPtrArray *all;
    struct trace_catalog aliases;
    struct trace_catalog decisions; /* cells whose owner and subject are aliases */
};

void frames_init(struct frames *frames, struct output *output);
void frames_destroy(struct frames *frames);

/* The frame that "'NAME' (cuid: C, file: F:L)" describes. NULL for any other text. */
struct frame *frames_find(struct frames *frames, struct trace_text description);

/* What a cell of callees holds as its subject until frames_settle. */
uint32_t frames_alias(struct frames *frames, struct trace_text name, uint64_t cuid);

/* Takes a line of MVM_SPESH_INLINE_LOG. */
struct decision {
    struct trace_text caller;
    struct trace_text callee;
    struct trace_text reason;
    uint64_t caller_cuid;
    uint64_t callee_cuid;
    uint64_t size;
    bool inlined;
};
bool decision_parse(struct trace_text line, struct decision *decision);
void frames_add_decision(struct frames *frames, const struct decision *decision);

/* Turns aliases into methods, and writes the inlining decisions at `time`. */
void frames_settle(struct frames *frames, uint64_t time);

#endif
