/* Sampled time. A sample's weight is its nanoseconds or, where the VM cannot give those, 1. */
#ifndef VIEWER_MODEL_SAMPLES_H
#define VIEWER_MODEL_SAMPLES_H

#include "viewer/model/units.h"

/* The kind of the cells that hold weights. */
static inline enum trace_cell_kind weight_kind(const struct model *model) {
    return model->contents & HAS_SAMPLED_TIME ? TRACE_CELL_TIME : TRACE_CELL_SAMPLES;
}

static inline const struct tally *tier_weight(const struct model *model, const struct tier *tier) {
    return model->contents & HAS_SAMPLED_TIME ? &tier->time : &tier->samples;
}

/* Of the samples that were lost, and of all samples, those included. */
uint64_t lost_weight(const struct model *model);
uint64_t whole_weight(const struct model *model);

/* Of the samples in which the site, or the method, is innermost. */
uint64_t site_weight(const struct model *model, const struct site *site);
uint64_t method_weight(const struct model *model, const struct method *method);

/* The part of a site's hits that were slow: from 0 to 1, and 0 with no hits. */
double site_slow_share(const struct site *site);

/* Rows stand for these where a sample names no method. They are hidden, as they lead nowhere. */
enum stand_in { STAND_IN_NONE, STAND_IN_HIDDEN, STAND_IN_CUT, STAND_IN_LOST, STAND_INS };
const struct method *stand_in(enum stand_in which);

/* The method of a sample's innermost frame, or of any site, or else a stand-in. */
const struct method *sample_method(const struct cell *sample);
const struct method *frame_method(const struct site *site);

/* A C function has no unit. */
static inline bool method_is_native(const struct method *method) {
    return !*method->unit;
}

/* TRACE_TIER_KINDS if it is not known. */
static inline enum trace_tier_kind sample_tier_kind(const struct cell *sample) {
    return sample->key.tier ? sample->key.tier->kind : TRACE_TIER_KINDS;
}

/* NULL for TRACE_TIER_KINDS. */
const char *tier_kind_name(enum trace_tier_kind kind);

#endif
