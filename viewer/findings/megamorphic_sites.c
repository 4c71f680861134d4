/* Sites that saw many types, in a VM that counts no hits to say what that costs. */
#include "viewer/findings/finding.h"
#include "viewer/model/cause_facts.h"

enum { HOT_IN_SAMPLES = 100 };

static void find_megamorphic_site(struct finder *finder, const struct site *site,
                                  const uint64_t *all_seen) {
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    if (!feedback_is_megamorphic(feedback))
        return;
    const struct seen *first = &g_array_index(feedback, struct seen, 0);
    bool sampled = first->cell->key.flags & TRACE_SAMPLED;
    if (first->kind_total < (sampled ? HOT_IN_SAMPLES : HOT) ||
        !part_matters((double)first->kind_total, (double)all_seen[first->kind]))
        return;
    GString *evidence =
        symptom_new(finder, "megamorphic", site, first->kind_total, all_seen[first->kind])
            ->evidence;
    g_string_printf(evidence, "in %s %s, saw ", COUNTED(first->kind_total),
                    sampled ? "samples" : "runs");
    seen_describe(evidence, feedback);
}

void find_megamorphic_sites(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t all_seen[TRACE_CELL_KINDS] = {0};
    for (int kind = 0; kind < TRACE_CELL_KINDS; kind++)
        all_seen[kind] =
            trace_cell_schemas[kind].topic == TRACE_TOPIC_TYPES ? model_sum(model, kind) : 0;
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        if (site->cells && site_hits(site) == 0 && !site_is_explained(model, site, 1))
            find_megamorphic_site(finder, site, all_seen);
    }
}
