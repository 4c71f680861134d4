/* Hot calls that no tier inlined, for a reason that is not a cause. */
#include "viewer/findings/finding.h"
#include "viewer/model/cause_facts.h"

void find_refused_inlining(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t whole = 0;
    uint64_t heat = 0;
    for (guint i = 0; i < model->sites->len; i++)
        if (inlining_outcome(model, model->sites->pdata[i], &heat))
            whole = saturating_add(whole, heat);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct cell *outcome = inlining_outcome(model, model->sites->pdata[i], &heat);
        if (!outcome || outcome->key.context || !is_symptom(heat, whole) ||
            cause_of(model, outcome))
            continue;
        const struct method *callee = outcome->key.subject.callee;
        GString *evidence =
            symptom_new(finder, "not inlined", outcome->key.site, heat, whole)->evidence;
        g_string_printf(evidence, "%s: %s calls of %s",
                        *outcome->key.name ? outcome->key.name : "no reason given", COUNTED(heat),
                        callee ? model_label(model, callee->name) : "an unknown method");
    }
}
