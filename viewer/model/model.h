/* One or more traces, replayed for one window of time. */
#ifndef VIEWER_MODEL_MODEL_H
#define VIEWER_MODEL_MODEL_H

#include "viewer/base/arena.h"
#include "viewer/model/cells.h"
#include "viewer/model/spans.h"

/* What costs memory beyond the totals, and is kept only on request. */
enum model_need {
    NEED_HISTORY = 1 << 0,
    NEED_LANES = 1 << 1,
    NEED_ZOOM = 1 << 2, /* finer lanes, and an index of batches */
    NEED_GC = 1 << 3,
    NEED_LONGEST = 1 << 4,
    NEED_ONLY_OUTLINE = 1 << 5, /* processes and marks, and nothing else */
};

/* What the traces hold, whatever the window and the needs. */
enum model_content {
    HAS_METHODS = 1 << 0,
    HAS_HITS = 1 << 1,
    HAS_TYPED_OPS = 1 << 2,
    HAS_COUNTERS = 1 << 3,
    HAS_GAUGES = 1 << 4,
    HAS_RATIOS = 1 << 5,
    HAS_HISTOGRAMS = 1 << 6,
    HAS_EXITS = 1 << 7,
    HAS_TYPES = 1 << 8,
    HAS_CALLS = 1 << 9,
    HAS_INLINING = 1 << 10,
    HAS_PHASES = 1 << 11,
    HAS_CYCLES = 1 << 12,
    HAS_PAUSES = 1 << 13,
    HAS_MARKS = 1 << 14,
    HAS_SPANS = 1 << 15, /* with a start, and not only a length */
};

enum repair { REPAIR_NO_BEGIN, REPAIR_NO_END, REPAIR_CLOCK, REPAIR_TOO_DEEP, REPAIRS };

/* Hears of things as they are replayed, for output that streams. Any function may be NULL. */
struct observer {
    void *context;
    void (*span)(void *context, const struct span *span, bool nests);
    void (*cell)(void *context, const struct process *process, const struct cell *cell,
                 uint64_t time, uint64_t value);
};

enum { LONGEST_SPANS = 100 };

struct model {
    unsigned needs;
    unsigned contents;
    struct window window;
    const struct observer *observer;
    struct arena arena;
    GHashTable *interned;

    const char *vm;
    const char *meaning;
    uint64_t origin; /* Unix time of the earliest start, or 0 */
    uint64_t end;
    GPtrArray *processes;
    GArray *marks;

    GPtrArray *methods;
    GPtrArray *sites;
    GPtrArray *cells[TRACE_CELL_KINDS];
    GHashTable *cells_by_key;
    GPtrArray *ratios;
    struct tally all_hits[2];
    struct tally all_exits;
    GByteArray *is_recent; /* by flush, from 1: whether it is among the last ten of its process */
    struct history *history;

    GPtrArray *phases;
    struct phase_node root;
    GHashTable *nodes;
    GPtrArray *tracks;
    uint64_t grain; /* see lanes.h */
    size_t stretches;
    size_t stretch_limit;
    GPtrArray *cycles; /* of struct loose_span, by start */
    GPtrArray *pauses; /* by start */
    GArray *longest;   /* of struct span, longest first */
    GPtrArray *kept_attributes;

    uint64_t repairs[REPAIRS];
    size_t incomplete; /* processes */
    const char *first_problem;
};

struct model *model_new(unsigned needs, struct window window, const struct observer *observer);
void model_free(struct model *model);

/* Repairs invalid UTF-8. Equal texts are interned to one pointer. */
const char *model_copy(struct model *model, struct trace_text text);
const char *model_intern(struct model *model, struct trace_text text);

/* NULL if there is no such cell. */
const struct cell *model_find_cell(const struct model *model, const struct cell_key *key);

/* The part of the run that the window covers. */
struct window model_extent(const struct model *model);

static inline bool model_window_is_past_end(const struct model *model) {
    return model->window.from > model->end;
}

/* One line on what is incomplete or was repaired, or NULL. The caller frees it. */
char *model_warning(const struct model *model);

#endif
