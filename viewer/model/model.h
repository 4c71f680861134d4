/* One or more traces, replayed for one window of time. */
#ifndef VIEWER_MODEL_MODEL_H
#define VIEWER_MODEL_MODEL_H

#include "viewer/base/arena.h"
#include "viewer/model/cells.h"
#include "viewer/model/spans.h"

/* What costs time or memory beyond the totals of cells, and is had only on request. */
enum model_need {
    NEED_HISTORY = 1 << 0,
    NEED_SPANS = 1 << 1,
    NEED_LANES = 1 << 2 | NEED_SPANS,
    NEED_ZOOM = 1 << 3 | NEED_LANES, /* finer lanes, and an index of batches */
    NEED_GC = 1 << 4 | NEED_SPANS,   /* exact totals, and the details of the first collections */
    NEED_ALL_GC = 1 << 5 | NEED_GC,  /* the details of all of them */
    NEED_LONGEST = 1 << 6 | NEED_SPANS,
    NEED_ONLY_OUTLINE = 1 << 7, /* processes and marks, and nothing else */
    NEED_ONLY_SKETCH = 1 << 8,  /* history may be coarse, as a first look at a long trace */
};

/* What the traces hold, whatever the window and the needs. A cell brings the bit of its topic. */
enum model_content {
    HAS_COUNTERS = 1 << TRACE_TOPIC_COUNTERS,
    HAS_TYPED_OPS = 1 << TRACE_TOPIC_TYPED_OPS,
    HAS_GAUGES = 1 << TRACE_TOPIC_GAUGES,
    HAS_HISTOGRAMS = 1 << TRACE_TOPIC_HISTOGRAMS,
    HAS_EXITS = 1 << TRACE_TOPIC_EXITS,
    HAS_CALLS = 1 << TRACE_TOPIC_CALLS,
    HAS_TYPES = 1 << TRACE_TOPIC_TYPES,
    HAS_INLINING = 1 << TRACE_TOPIC_INLINING,
    HAS_CPU = 1 << TRACE_TOPIC_CPU,
    HAS_SAMPLES = 1 << TRACE_TOPIC_TIME,
    HAS_CAUSES = 1 << TRACE_TOPIC_CAUSES,
    HAS_CODE = 1 << TRACE_TOPIC_CODE,
    HAS_WAITS = 1 << TRACE_TOPIC_WAITS,
    HAS_ALLOCATED = 1 << TRACE_TOPIC_ALLOCATED,
    HAS_LIVE = 1 << TRACE_TOPIC_LIVE,
    HAS_PEAK = 1 << TRACE_TOPIC_PEAK,
    HAS_SIZES = 1 << TRACE_TOPIC_SIZES,
    HAS_METHODS = 1 << TRACE_TOPICS,
    HAS_HITS = HAS_METHODS << 1,
    HAS_RATIOS = HAS_METHODS << 2,
    HAS_PHASES = HAS_METHODS << 3,
    HAS_CYCLES = HAS_METHODS << 4,
    HAS_PAUSES = HAS_METHODS << 5,
    HAS_MARKS = HAS_METHODS << 6,
    HAS_SPANS = HAS_METHODS << 7,        /* with a start, and not only a length */
    HAS_SAMPLED_TIME = HAS_METHODS << 8, /* the samples say how long they stand for */
    HAS_SAMPLED_HITS = HAS_METHODS << 9, /* hits were counted only part of the time */
    HAS_HIDDEN_UNITS = HAS_METHODS << 10,
    HAS_FIGURES_BY_LINE = HAS_METHODS << 11,

    HAS_LABELS = HAS_METHODS << 12,

    HAS_ANY_MEASURE = HAS_SAMPLES | HAS_WAITS | HAS_ALLOCATED | HAS_LIVE,
    HAS_ANY_SPANS = HAS_PHASES | HAS_CYCLES | HAS_PAUSES | HAS_SPANS,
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
    GHashTable *units;      /* see units.h */
    GHashTable *labels;     /* of methods, by their interned names */
    GHashTable *label_sets; /* of samples; see labels.h */

    /* If several whole traces are merged: their sources, and the options for replay_alone. */
    GPtrArray *merged_sources;
    const struct replay_options *merged_options;

    const char *vm;
    const char *meaning;
    uint64_t origin; /* Unix time of the earliest start, or 0 */
    uint64_t end;
    GPtrArray *processes;
    GPtrArray *accounts; /* of struct process too */
    GArray *marks;
    GPtrArray *notices;
    bool is_narrowed; /* to the samples of some phases or threads */
    bool has_account; /* of CPU time, with what was not sampled apart: format 1.2 and later */

    GPtrArray *methods;
    GPtrArray *sites;
    GPtrArray *cells[TRACE_CELL_KINDS];
    GHashTable *cells_by_key;
    GPtrArray *ratios;
    GPtrArray *stacks;
    GPtrArray *tiers;
    GHashTable *causes;       /* by their interned names */
    GPtrArray *callee_causes; /* those that apply to calls of some methods */
    GPtrArray *codes;
    struct tally all_hits[2];
    struct tally all_exits;
    struct tally all_allocated;
    struct balance all_live;
    uint64_t flushes_with_counts;  /* in the window */
    uint64_t flushes_of_stray_cpu; /* whose CPU time was read across the window's edge */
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
    GPtrArray *pauses; /* by start; these two hold only those whose details are kept */
    struct pause_log *pause_log;
    uint64_t cycles_before;   /* cycles not kept that came before the window */
    uint64_t cycles_left_out; /* cycles not kept that are in the window */
    size_t unnested_kept;
    GArray *longest;         /* of struct span, longest first */
    const char *span_filter; /* if set, only spans with a text that matches it are ranked */
    GPtrArray *kept_attributes;

    uint64_t repairs[REPAIRS];
    uint64_t skipped;  /* things of a later version of the format */
    size_t incomplete; /* processes */
    const char *first_problem;
};

static inline bool model_needs(const struct model *model, enum model_need need) {
    return (model->needs & need) == need;
}

/* Whether cells of this kind are amounts at a stack, with labels. */
static inline bool kind_is_sampled(uint32_t kind) {
    return 1U << trace_cell_schemas[kind].topic & HAS_ANY_MEASURE;
}

/* Repairs invalid UTF-8. Equal texts are interned to one pointer. */
const char *model_intern(struct model *model, struct trace_text text);

/* NULL if there is no such cell. */
const struct cell *model_find_cell(const struct model *model, const struct cell_key *key);

/* The sum of all the cells of one kind. */
uint64_t model_sum(const struct model *model, enum trace_cell_kind kind);

/* The name of a method as people read it. */
const char *model_label(const struct model *model, const char *name);

static inline uint64_t model_hits(const struct model *model) {
    return saturating_add(model->all_hits[TALLY_FAST].value, model->all_hits[TALLY_SLOW].value);
}

static inline const struct cell *cell_at(const struct model *model, uint32_t kind, guint index) {
    return index < model->cells[kind]->len ? model->cells[kind]->pdata[index] : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FOR_EACH_CELL(name, model, kind)                                                           \
    for (guint index_ = 0, once_ = 1; once_; once_ = 0)                                            \
        for (const struct cell *name; (name = cell_at(model, kind, index_)); index_++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The part of the run that the window covers. */
struct window model_extent(const struct model *model);

static inline bool model_window_is_past_end(const struct model *model) {
    return model->window.from > model->end;
}

/* One line on what is incomplete, or was skipped or repaired, with any notices; or NULL. The caller
 * frees it. */
char *model_warning(const struct model *model);

#endif
