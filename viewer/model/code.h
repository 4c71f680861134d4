/* A method's history through the tiers. Cells have its exact totals; this keeps some events. */
#ifndef VIEWER_MODEL_CODE_H
#define VIEWER_MODEL_CODE_H

#include "viewer/model/model.h"

/* The first events of the window and its last are kept: this many of each. */
enum { CODE_EVENTS_AT_EACH_END = 64 };

struct code_event {
    const struct method *method;
    uint64_t time;
    enum trace_code_change change;
    const struct tier *tier;   /* that was compiled to, thrown away or tried; or NULL */
    const struct tier *before; /* that the method ran in until then, and from then on; */
    const struct tier *after;  /* NULL is not compiled */
    const struct site *site;   /* or NULL */
    const char *reason;
    uint64_t bytes;
};

struct code {
    GArray *events;                /* of struct code_event, by time */
    const struct tier *first_tier; /* that it ran in when the window opened */
    const struct tier *tier;       /* and when it closed */
    const struct process *process; /* the last that had an event for it */
    uint64_t falls;                /* out of compiled code, in that process and the window */
    uint64_t most_falls;           /* in any one process */
};

void code_add(struct model *model, const struct process *process, struct method *method,
              struct code_event event);
void code_clear(gpointer data);

/* The name of `tier` or, for NULL, that of the interpreter. */
const char *code_tier_name(const struct model *model, const struct tier *tier);

/* The most times that one process lost the method's compiled code. Code that is thrown away because
 * better code has replaced it is no fall. */
static inline uint64_t method_falls(const struct method *method) {
    return method->code ? method->code->most_falls : 0;
}

struct code_totals {
    uint64_t compiles;
    uint64_t invalidations;
    uint64_t aborts;
    uint64_t bytes;
};

struct code_totals code_totals_of(const struct method *method);

static inline uint64_t code_event_count(struct code_totals totals) {
    return saturating_add(totals.compiles, saturating_add(totals.invalidations, totals.aborts));
}

const char *code_change_name(enum trace_code_change change);

#endif
