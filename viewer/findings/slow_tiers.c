#include "viewer/findings/slow_tiers.h"

const struct cell *commonest_reason(const struct method *method, enum trace_cell_kind kind) {
    const struct cell *chosen = NULL;
    const struct cell *cells = method->cells;
    for (const struct site *site = method->sites;; cells = site->cells, site = site->next) {
        for (const struct cell *cell = cells; cell; cell = cell->next)
            if (cell->key.kind == kind && cell->tally.value > (chosen ? chosen->tally.value : 0))
                chosen = cell;
        if (!site)
            return chosen;
    }
}

struct finding *slow_tier_finding(struct finder *finder, const char *what,
                                  const struct method *method, const struct cell *reason,
                                  const char *advice) {
    struct finding *finding = finding_new(finder, TRACE_CAUSE_JIT, what);
    finding->cause = reason ? cause_of(finder->model, reason) : NULL;
    finding->advice =
        finding->cause && cause_is_curable(finding->cause) ? finding->cause->advice : advice;
    finding->method = method;
    finding->site = reason ? blamed_site(reason) : NULL;
    if (finding->site)
        g_array_append_vals(finding->sites,
                            &(struct finding_site){finding->site, reason->tally.value}, 1);
    finding->is_at_most = finder->model->has_account;
    claim_method(finder, finding, method, REACH_BELOW_TOP_TIER, top_tier_saving(finder->model));
    return finding;
}

void describe_reason(struct finding *finding, const struct cell *reason) {
    if (reason && *reason->key.name)
        g_string_append_printf(finding->evidence, ", most often for \"%s\" (%s)", reason->key.name,
                               COUNTED(reason->tally.value));
    g_string_append_c(finding->evidence, '.');
    append_sentence(finding->evidence, finding->cause ? finding->cause->explanation : "");
}
