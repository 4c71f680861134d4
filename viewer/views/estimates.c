#include "viewer/views/estimates.h"

/* Of the run, from 0, or -1 if it has no estimate. */
static double fraction_of(const struct finding *finding, const struct scale *scale) {
    return finding->weight > 0        ? finding->weight / scale->weight
           : finding->nanoseconds > 0 ? finding->nanoseconds / scale->nanoseconds
                                      : -1;
}

bool is_listed(const struct finding *finding, const struct scale *scale) {
    return finding->is_certain || finding->share.type != VALUE_NULL ||
           part_matters(fraction_of(finding, scale), 1);
}

struct scale scale_of(const struct model *model, const GPtrArray *findings) {
    struct window extent = model_extent(model);
    uint64_t run = model->contents & HAS_SAMPLED_TIME ? whole_weight(model)
                   : model->contents & HAS_CPU        ? model_sum(model, TRACE_CELL_CPU_TIME)
                                                      : extent.to - extent.from;
    struct scale scale = {(double)MAX(whole_weight(model), 1), (double)MAX(run, 1)};
    double fractions = 0;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (!is_listed(finding, &scale))
            continue;
        scale.has_times |= fraction_of(finding, &scale) > 0;
        fractions += MAX(fraction_of(finding, &scale), 0);
        scale.counts += finding->counts_hits ? (double)finding->count : 0;
    }
    scale.counts = MAX(scale.counts, (double)model_hits(model));
    scale.shrink = fractions > 1 ? (1 - 1e-9) / fractions : 1;
    return scale;
}

struct value cost_of(const struct finding *finding, const struct scale *scale) {
    if (scale->has_times)
        return fraction_of(finding, scale) > 0
                   ? value_percent(100 * fraction_of(finding, scale) * scale->shrink)
                   : NO_VALUE;
    return finding->counts_hits ? value_percent(100 * (double)finding->count / scale->counts)
                                : finding->share;
}

struct value gain_of(const struct model *model, double weight, double nanoseconds) {
    return weight > 0        ? value_of_weight(model, count_of_real(weight))
           : nanoseconds > 0 ? value_time(count_of_real(nanoseconds))
                             : NO_VALUE;
}
