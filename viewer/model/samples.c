#include "viewer/model/samples.h"

uint64_t lost_weight(const struct model *model) {
    return model_sum(model, model->contents & HAS_SAMPLED_TIME ? TRACE_CELL_LOST_TIME
                                                               : TRACE_CELL_LOST_SAMPLES);
}

uint64_t whole_weight(const struct model *model) {
    return saturating_add(model_sum(model, weight_kind(model)), lost_weight(model));
}

uint64_t site_weight(const struct model *model, const struct site *site) {
    uint64_t weight = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next)
        if (cell->key.kind == weight_kind(model))
            weight = saturating_add(weight, cell->tally.value);
    return weight;
}

uint64_t method_weight(const struct model *model, const struct method *method) {
    uint64_t weight = 0;
    for (const struct site *site = method->sites; site && model->contents & HAS_SAMPLES;
         site = site->next)
        weight = saturating_add(weight, site_weight(model, site));
    return weight;
}

double site_slow_share(const struct site *site) {
    return site_slow(site) > 0 ? (double)site_slow(site) / (double)site_hits(site) : 0;
}

const struct method *stand_in(enum stand_in which) {
    static const struct method methods[STAND_INS] = {
        [STAND_IN_NONE] = {"", "(no method)", .is_hidden = true},
        [STAND_IN_HIDDEN] = {"", "(hidden)", .is_hidden = true},
        [STAND_IN_CUT] = {"", "(stack cut)", .is_hidden = true},
        [STAND_IN_LOST] = {"", "(lost samples)", .is_hidden = true}};
    return &methods[which];
}

const struct method *frame_method(const struct site *site) {
    return site && site->method ? site->method : stand_in(STAND_IN_NONE);
}

const struct method *sample_method(const struct cell *sample) {
    bool is_all_hidden = !sample->key.site && sample->key.flags & CELL_INHERITED;
    return is_all_hidden ? stand_in(STAND_IN_HIDDEN) : frame_method(sample->key.site);
}

const char *tier_kind_name(enum trace_tier_kind kind) {
    static const char *const names[TRACE_TIER_KINDS + 1] = {"interpreted", "compiled", "native",
                                                            "gc", "compiler"};
    return names[kind];
}
