/* Every pause of the window, in order of start. The model keeps the details of the first ones only.
 * Of the rest it logs a few facts, in sorted runs in a temporary file, because threads' batches may
 * come in any order and MMU needs them sorted. So memory does not grow with their number. */
#ifndef VIEWER_MODEL_PAUSE_LOG_H
#define VIEWER_MODEL_PAUSE_LOG_H

#include "viewer/model/model.h"

struct pause_facts {
    const struct phase *phase;
    const struct track *track;
    uint64_t start;
    uint64_t end;
    uint64_t budget;    /* 0 if it has none */
    const char *reason; /* its own or its cycle's, or NULL */
    uint32_t depth;     /* on its track */
    bool counts;        /* it began in the window */
};

struct pause_facts pause_facts_of(const struct pause *pause);

bool pause_is_slice(const struct pause_facts *pause);
uint64_t pause_length(const struct pause_facts *pause);
bool pause_is_over_budget(const struct pause_facts *pause);

/* The span that shows the pause on the timeline. */
struct span pause_span(const struct pause_facts *pause);

/* The part of a pause that is in its process's window. */
struct window pause_clipped(const struct pause_facts *pause);
bool pause_is_in_window(const struct pause_facts *pause);

struct pause_log *pause_log_new(void);
void pause_log_free(struct pause_log *log);
void pause_log_add(struct pause_log *log, const struct pause_facts *pause);

/* Puts in order what is not yet in the file. Call it before reading. */
void pause_log_arrange(struct pause_log *log);

typedef void pause_visitor(const struct pause_facts *pause, void *context);
void pauses_visit(const struct model *model, pause_visitor *visit, void *context);

#endif
