/* Methods that lose their compiled code again and again. */
#include "viewer/findings/slow_tiers.h"

/* So many are a finding even where samples show no cost. */
enum { VERY_MANY_FALLS = 10 };

void find_recompilations(struct finder *finder) {
    const struct model *model = finder->model;
    for (guint i = 0; i < model->methods->len; i++) {
        const struct method *method = model->methods->pdata[i];
        if (method_falls(method) < MANY_FALLS)
            continue;
        struct code_totals totals = code_totals_of(method);
        const struct cell *reason = commonest_reason(method, TRACE_CELL_INVALIDATIONS);
        const struct cause *cause = reason ? cause_of(model, reason) : NULL;
        if (totals.compiles < MANY_FALLS ||
            (cause && (!cause_is_curable(cause) || cause->reach & TRACE_REACH_COUNTED)))
            continue;
        struct finding *finding =
            slow_tier_finding(finder, "recompiled again and again", method, reason,
                              "Keep what the compiler assumed there true for the whole "
                              "run, or let it see every case early.");
        finding->count = totals.invalidations;
        finding->is_certain = !method->was_profiled || method_falls(method) >= VERY_MANY_FALLS;
        g_string_printf(finding->evidence, "%s was compiled %s times and thrown away %s times",
                        model_label(model, method->name), COUNTED(totals.compiles),
                        COUNTED(totals.invalidations));
        describe_reason(finding, reason);
    }
}
