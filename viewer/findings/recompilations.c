/* Methods that lose their compiled code again and again. */
#include <math.h>

#include "viewer/findings/slow_tiers.h"
#include "viewer/model/account.h"

enum {
    VERY_MANY_FALLS = 10,          /* so many are a finding even where samples show no cost */
    MOST_NANOSECONDS_A_BYTE = 5000 /* of machine code; V8's compilers take about 2,000 */
};

/* A VM may compile in threads that it does not sample. So each byte of compiled code has its share
 * of the unsampled time at stake, up to what compiling could have taken. */
static double unsampled_time_of_a_byte(const struct model *model) {
    struct account account = account_of(model);
    uint64_t bytes = model_sum(model, TRACE_CELL_CODE_BYTES);
    if (!model->has_account || !(model->contents & HAS_SAMPLED_TIME) || bytes == 0)
        return 0;
    uint64_t unsampled = account_own_unsampled(&account);
    unsampled -= MIN(account.untraced, unsampled);
    return fmin((double)unsampled / (double)bytes, MOST_NANOSECONDS_A_BYTE);
}

void find_recompilations(struct finder *finder) {
    const struct model *model = finder->model;
    double time_of_a_byte = unsampled_time_of_a_byte(model);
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
        finding->weight = time_of_a_byte * (double)totals.bytes *
                          fmin((double)totals.invalidations / (double)totals.compiles, 1);
        finding->is_certain = !method->was_profiled || method_falls(method) >= VERY_MANY_FALLS;
        g_string_printf(finding->evidence, "%s was compiled %s times and thrown away %s times",
                        model_label(model, method->name), COUNTED(totals.compiles),
                        COUNTED(totals.invalidations));
        describe_reason(finding, reason);
    }
}
