/* A sample is an amount of one measure at a stack, with labels. The amount is its weight:
 * nanoseconds, bytes or, for CPU time in a VM that cannot say how long its samples stand for, 1.
 * What shows samples is written once, and sees them through a lens. */
#ifndef VIEWER_MODEL_SAMPLES_H
#define VIEWER_MODEL_SAMPLES_H

#include "viewer/model/units.h"

#define HOW_TO_SAMPLE "To get samples, run: jitview --profile -- COMMAND"
#define HOW_TO_SAMPLE_BYTES "To get allocations, run: jitview --profile --allocations -- COMMAND"

enum measure_id { MEASURE_CPU, MEASURE_WALL, MEASURE_ALLOCATED, MEASURE_LIVE, MEASURES };

struct measure {
    const char *name; /* for --measure */
    const char *noun;
    enum trace_unit unit;
    enum trace_cell_kind kinds[2]; /* whose cells add up to it; a 0 ends them */
    unsigned needs;                /* a trace that lacks these contents did not measure it */
    const char *how_to_get;
    const char *pprof_type;
};

extern const struct measure measures[MEASURES];

/* "cpu, wall, ...". The caller frees it. */
char *measure_names(void);

/* Which samples are shown, and how. All zero, it shows CPU time with every frame. */
struct lens {
    enum measure_id measure;
    bool folds_libraries; /* their frames are left out, so that their weight is their callers' */
    bool skips_idle;
    bool is_chosen; /* so the first screen does not swap CPU time for wall time */
};

#define CPU_LENS ((struct lens){MEASURE_CPU})
#define BUSY_LENS ((struct lens){MEASURE_WALL, .skips_idle = true})

/* Whether any cell of the trace adds to the measure. */
bool lens_has_data(const struct model *model, struct lens lens);

/* TRACE_UNIT_COUNT where weights are bare samples. */
enum trace_unit lens_unit(const struct model *model, struct lens lens);

/* The next sample that has any weight, from a position that starts at 0; or NULL. */
const struct cell *sample_next(const struct model *model, struct lens lens, size_t *position);

/* NOLINTBEGIN(bugprone-macro-parentheses): each declares its first argument */
#define FOR_EACH_SAMPLE(name, model, lens)                                                         \
    for (size_t position_ = 0, once_ = 1; once_; once_ = 0)                                        \
        for (const struct cell *name; (name = sample_next(model, lens, &position_));)

/* From the innermost outwards, as a struct stack whose `index` is the depth. */
#define FOR_EACH_FRAME(name, sample)                                                               \
    for (struct stack name = innermost_frame(sample); name.site; name = frame_above(name))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct stack frame_above(struct stack frame) {
    return frame.caller && frame.index < TRACE_MAX_DEPTH
               ? (struct stack){frame.caller->site, frame.caller->caller, frame.index + 1}
               : (struct stack){0};
}

static inline struct stack innermost_frame(const struct cell *sample) {
    struct stack frame = {sample->key.site, sample->key.subject.stack, 0};
    return frame.site ? frame : frame_above(frame);
}

/* The kind of the cells that hold weights of CPU time. */
static inline enum trace_cell_kind weight_kind(const struct model *model) {
    return model->contents & HAS_SAMPLED_TIME ? TRACE_CELL_TIME : TRACE_CELL_SAMPLES;
}

static inline const struct tally *tier_weight(const struct model *model, const struct tier *tier) {
    return model->contents & HAS_SAMPLED_TIME ? &tier->time : &tier->samples;
}

/* The weight of the samples that the VM lost. Views give it the row "(lost samples)". */
uint64_t lost_weight(const struct model *model, struct lens lens);

/* The weight of all samples, the lost ones included. */
uint64_t lens_weight(const struct model *model, struct lens lens);

static inline uint64_t whole_weight(const struct model *model) {
    return lens_weight(model, CPU_LENS);
}

/* The weight of the CPU samples in which the site, or the method, is innermost. */
uint64_t site_weight(const struct model *model, const struct site *site);
uint64_t method_weight(const struct model *model, const struct method *method);

/* The weight of the CPU samples, or the waits, of the tiers of one kind. */
uint64_t kind_weight(const struct model *model, enum trace_tier_kind kind);

/* Made-up methods, such as "(no method)", for the rows of samples that name none. They are marked
 * as hidden so that the dashboard opens no page for them. */
enum stand_in {
    STAND_IN_NONE,
    STAND_IN_HIDDEN,
    STAND_IN_CUT,
    STAND_IN_LOST,
    STAND_IN_LIBRARY,
    STAND_INS
};
const struct method *stand_in(enum stand_in which);

/* The innermost frame that the lens shows. Its site is NULL if there is none. */
struct stack sample_frame(const struct cell *sample, struct lens lens);

/* That frame's site or, if it is in a C function, that of the nearest caller that has source. */
const struct site *sample_line(const struct cell *sample, struct lens lens);

/* The method of the innermost frame that the lens shows, or of any site, or else a stand-in. */
const struct method *sample_method(const struct cell *sample, struct lens lens);
const struct method *frame_method(const struct site *site);

/* A C function has no unit. */
static inline bool method_is_native(const struct method *method) {
    return !*method->unit;
}

/* Whether the site is in the user's own code. */
static inline bool site_is_own(const struct site *site) {
    return site->method && !method_is_native(site->method) && !method_is_in_library(site->method);
}

/* The innermost site of the sample that is in the user's own code, or NULL. */
static inline const struct site *sample_own_site(const struct cell *sample) {
    return sample_frame(sample, (struct lens){.folds_libraries = true}).site;
}

/* That site or, if there is none, the sample's innermost line. May be NULL. */
static inline const struct site *line_to_blame(const struct cell *sample) {
    const struct site *own = sample_own_site(sample);
    return own ? own : sample_line(sample, CPU_LENS);
}

/* The name of the sample's thread, or NULL. */
static inline const char *sample_thread(const struct cell *sample) {
    return sample->key.labels ? sample->key.labels->thread : NULL;
}

static inline bool sample_is_wait(const struct cell *sample) {
    return sample->key.kind == TRACE_CELL_WAITING;
}

/* TRACE_TIER_KINDS if it is not known, but a wait is always of some kind of wait. */
static inline enum trace_tier_kind sample_tier_kind(const struct cell *sample) {
    enum trace_tier_kind kind = sample->key.tier ? sample->key.tier->kind : TRACE_TIER_KINDS;
    return sample_is_wait(sample) && !trace_wait_name(kind) ? TRACE_TIER_OTHER_WAIT : kind;
}

/* NULL for TRACE_TIER_KINDS. */
const char *tier_kind_name(enum trace_tier_kind kind);

#endif
