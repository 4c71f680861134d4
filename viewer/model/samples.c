#include "viewer/model/samples.h"

/* clang-format off */
const struct measure measures[MEASURES] = {
    [MEASURE_CPU] = {"cpu", "CPU time", TRACE_UNIT_NANOSECONDS, {TRACE_CELL_TIME}, HAS_SAMPLES, HOW_TO_SAMPLE, "cpu"},
    [MEASURE_WALL] = {"wall", "wall time", TRACE_UNIT_NANOSECONDS, {TRACE_CELL_TIME, TRACE_CELL_WAITING}, HAS_WAITS, HOW_TO_SAMPLE, "wall"},
    [MEASURE_ALLOCATED] = {"allocated", "allocated memory", TRACE_UNIT_BYTES, {TRACE_CELL_ALLOCATED}, HAS_ALLOCATED, HOW_TO_SAMPLE_BYTES, "alloc_space"},
    [MEASURE_LIVE] = {"live", "live memory", TRACE_UNIT_BYTES, {TRACE_CELL_LIVE}, HAS_LIVE, HOW_TO_SAMPLE_BYTES, "inuse_space"},
};
/* clang-format on */

char *measure_names(void) {
    GString *names = g_string_new(NULL);
    for (const struct measure *measure = measures; measure < measures + MEASURES; measure++)
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", measure->name);
    return g_string_free(names, FALSE);
}

enum trace_unit lens_unit(const struct model *model, struct lens lens) {
    enum trace_unit unit = measures[lens.measure].unit;
    return unit == TRACE_UNIT_NANOSECONDS && !(model->contents & HAS_SAMPLED_TIME)
               ? TRACE_UNIT_COUNT
               : unit;
}

/* One of the kinds of cell that the lens shows, or 0 past the last. */
static enum trace_cell_kind kind_at(const struct model *model, struct lens lens, size_t index) {
    if (lens_unit(model, lens) == TRACE_UNIT_COUNT)
        return index == 0 ? TRACE_CELL_SAMPLES : 0;
    return index < G_N_ELEMENTS(measures->kinds) ? measures[lens.measure].kinds[index] : 0;
}

bool lens_has_data(const struct model *model, struct lens lens) {
    for (size_t i = 0; kind_at(model, lens, i); i++)
        if (model->contents & 1U << trace_cell_schemas[kind_at(model, lens, i)].topic)
            return true;
    return false;
}

const struct cell *sample_next(const struct model *model, struct lens lens, size_t *position) {
    size_t passed = 0;
    for (size_t i = 0; kind_at(model, lens, i); i++) {
        const GPtrArray *cells = model->cells[kind_at(model, lens, i)];
        while (*position < passed + cells->len) {
            const struct cell *sample = cells->pdata[(*position)++ - passed];
            if (sample->tally.value > 0 && !(lens.skips_idle && sample->is_idle))
                return sample;
        }
        passed += cells->len;
    }
    return NULL;
}

uint64_t lost_weight(const struct model *model, struct lens lens) {
    enum trace_unit unit = lens_unit(model, lens);
    return unit == TRACE_UNIT_BYTES
               ? 0
               : model_sum(model, unit == TRACE_UNIT_COUNT ? TRACE_CELL_LOST_SAMPLES
                                                           : TRACE_CELL_LOST_TIME);
}

uint64_t lens_weight(const struct model *model, struct lens lens) {
    uint64_t weight = lost_weight(model, lens);
    FOR_EACH_SAMPLE (sample, model, lens)
        weight = saturating_add(weight, sample->tally.value);
    return weight;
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

uint64_t kind_weight(const struct model *model, enum trace_tier_kind kind) {
    uint64_t weight = 0;
    for (guint i = 0; i < model->tiers->len; i++) {
        const struct tier *tier = model->tiers->pdata[i];
        weight = saturating_add(weight, tier->kind == kind ? tier_weight(model, tier)->value : 0);
    }
    return weight;
}

const struct method *stand_in(enum stand_in which) {
    static const struct method methods[STAND_INS] = {
        [STAND_IN_NONE] = {"", "(no method)", .is_hidden = true},
        [STAND_IN_HIDDEN] = {"", "(hidden)", .is_hidden = true},
        [STAND_IN_CUT] = {"", "(stack cut)", .is_hidden = true},
        [STAND_IN_LOST] = {"", "(lost samples)", .is_hidden = true},
        [STAND_IN_LIBRARY] = {"", "(libraries alone)", .is_hidden = true}};
    return &methods[which];
}

const struct method *frame_method(const struct site *site) {
    return site && site->method ? site->method : stand_in(STAND_IN_NONE);
}

struct stack sample_frame(const struct cell *sample, struct lens lens) {
    if (!lens.folds_libraries)
        return (struct stack){sample->key.site, sample->key.subject.stack, 0};
    FOR_EACH_FRAME (frame, sample)
        if (site_is_own(frame.site))
            return frame;
    return (struct stack){0};
}

const struct site *sample_line(const struct cell *sample, struct lens lens) {
    struct stack first = sample_frame(sample, lens);
    for (struct stack frame = first; frame.site; frame = frame_above(frame))
        if (!method_is_native(frame_method(frame.site)))
            return frame.site;
    return first.site;
}

const struct method *sample_method(const struct cell *sample, struct lens lens) {
    const struct site *site = sample_frame(sample, lens).site;
    return site ? frame_method(site)
                : stand_in(sample->key.site                     ? STAND_IN_LIBRARY
                           : sample->key.flags & CELL_INHERITED ? STAND_IN_HIDDEN
                                                                : STAND_IN_NONE);
}

const char *tier_kind_name(enum trace_tier_kind kind) {
    static const char *const names[TRACE_FIRST_WAIT] = {"interpreted", "compiled", "native", "gc",
                                                        "compiler"};
    return kind < TRACE_FIRST_WAIT ? names[kind] : trace_wait_name(kind);
}
