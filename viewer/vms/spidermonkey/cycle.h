/* One major collection, as MOZ_GCTIMER prints it. */
#ifndef VIEWER_VMS_SPIDERMONKEY_CYCLE_H
#define VIEWER_VMS_SPIDERMONKEY_CYCLE_H

#include <glib.h>

#include "format/event.h"

/* An attribute, or, with no key, a node of a phase tree. */
struct gc_fact {
    const char *key;
    struct trace_text text; /* no data where the attribute is a number */
    uint64_t number;
    uint32_t level;
};

struct gc_slice {
    uint64_t offset;
    uint64_t pause;
    guint first_fact; /* its facts run up to the next slice's */
};

enum gc_part { GC_HEADING, GC_SLICE_FIELDS, GC_SLICE_PHASES, GC_TOTALS };

struct gc_cycle {
    enum gc_part part;
    bool shuts_down;
    GArray *facts; /* the cycle's own, and the phases that ran outside its slices */
    GArray *slices;
    GArray *slice_facts;
    guint whole_facts;      /* those after this belong to a slice whose pause has not been read */
    uint32_t deepest_level; /* that the next phase can have */
    bool outside_slices;    /* the top-level phase being read is */
    GStringChunk *texts;
};

void gc_cycle_init(struct gc_cycle *cycle);
void gc_cycle_reset(struct gc_cycle *cycle);
void gc_cycle_destroy(struct gc_cycle *cycle);

/* Takes any line after the one that starts the cycle. False if it is not understood. */
bool gc_cycle_read(struct gc_cycle *cycle, struct trace_text line);

/* From the start of the first slice to the end of the last. */
uint64_t gc_cycle_length(const struct gc_cycle *cycle);

#endif
