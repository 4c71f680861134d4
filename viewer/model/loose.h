/* Loose spans, and the pauses of GC cycles.
 *
 * Most spans nest on a thread's stack (tracks.h). A loose one has an id instead, so it may overlap
 * others, and may end on another thread than it began on. A GC cycle is a loose span. */
#ifndef VIEWER_MODEL_LOOSE_H
#define VIEWER_MODEL_LOOSE_H

#include "viewer/model/model.h"

/* One process's loose spans, by id. */
struct loose_spans {
    struct model *model;
    struct process *process;
    GHashTable *by_id;
    size_t open_listed_cycles;
    uint64_t last_cycle; /* the id of the cycle that closed last without being kept */
    const char *last_reason;
};

void loose_init(struct loose_spans *spans, struct model *model, struct process *process);
void loose_clear(struct loose_spans *spans);

/* Applies a step that names a span's id. */
void loose_apply(struct loose_spans *spans, const struct trace_step *step, uint64_t time);

/* Charges open spans up to the process's end. If `finished`, that is where they close. */
void loose_settle(struct loose_spans *spans, bool finished);

struct pause *loose_begin_pause(struct loose_spans *spans, const struct phase *phase,
                                uint64_t start, bool counts);

/* Sets a pause's end so far, and its attributes, which name its cycle. Once it has ended, or has
 * been dropped, the caller must not use it. */
void loose_update_pause(struct loose_spans *spans, struct pause *pause, uint64_t end,
                        GArray *attributes, bool ended);
void loose_drop_pause(struct pause *pause);

/* Puts the model's cycles, pauses and loose lanes in order of time. */
void loose_arrange(struct model *model);

#endif
