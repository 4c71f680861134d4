/* A trace that a test writes event by event. */
#ifndef TESTS_VIEWER_DRAFT_H
#define TESTS_VIEWER_DRAFT_H

#include <stdio.h>

#include "format/writer.h"
#include "viewer/model/selection.h"

struct draft {
    char *path;
    FILE *file;
    struct trace_writer writer;
    struct trace_lane lane;
    uint32_t refs[TRACE_KINDS];
    GPtrArray *sources;
};

/* It has a header and one thread. */
struct draft *draft_new(void);
void draft_free(struct draft *draft);

/* Each gives the new ref; draft_site gives that of its fast cell. */
uint32_t draft_method(struct draft *draft, const char *name);
uint32_t draft_site(struct draft *draft, uint32_t method, uint32_t bc_index, const char *bytecode);
uint32_t draft_phase(struct draft *draft, const char *name);

/* Ends the trace and replays it. The model needs the draft for as long as it lives. */
struct model *draft_replay(struct draft *draft, uint64_t end, unsigned needs);

#endif
