#include "viewer/findings/rules.h"

#include "viewer/findings/claims.h"
#include "viewer/findings/merged.h"
#include "viewer/model/replay.h"

static void clear_finding(gpointer data) {
    struct finding *finding = data;
    g_string_free(finding->evidence, TRUE);
    g_array_unref(finding->sites);
}

/* Most rules ask for a share of the run, or for a course over time, and other traces can dilute
 * either. So each of the merged traces is also judged alone. */
static void judge_each_trace(struct finder *finder) {
    const GPtrArray *sources = finder->model->merged_sources;
    for (guint i = 0; sources && i < sources->len; i++) {
        struct model *alone = replay_alone(finder->model, sources->pdata[i]);
        if (!alone)
            continue;
        struct arena arena = {0};
        struct listings listings = listings_for(finder->listings->roots);
        GPtrArray *findings = find_all(alone, &arena, &listings);
        keep_findings_of_one_trace(finder, alone, findings);
        g_ptr_array_unref(findings);
        listings_clear(&listings);
        arena_clear(&arena);
        model_free(alone);
    }
}

GPtrArray *find_all(const struct model *model, struct arena *arena, struct listings *listings) {
    g_autoptr(GHashTable) claims = claims_new();
    struct finder finder = {model, arena, g_ptr_array_new_with_free_func(clear_finding), claims,
                            listings};
#define RUN_RULE(name, needs)                                                                      \
    if ((model->contents & (needs)) == (needs))                                                    \
        name(&finder);
    FINDING_RULES(RUN_RULE)
    judge_each_trace(&finder);
    findings_rank(&finder);
    return finder.findings;
}
