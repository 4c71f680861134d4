/* A run that takes long to reach the top tier. */
#include <math.h>

#include "viewer/findings/slow_tiers.h"
#include "viewer/model/history.h"

enum { WARM_UP_STEPS = 40 };

/* The weight of the program's own code in each step of the run: below the top tier, and in all. */
struct progress {
    double below[WARM_UP_STEPS];
    double all[WARM_UP_STEPS];
};

static struct progress progress_of(const struct model *model) {
    struct progress progress = {0};
    g_autoptr(GHashTable) below_top = tiers_below_top(model);
    for (guint i = 0; i < model->tiers->len; i++) {
        const struct tier *tier = model->tiers->pdata[i];
        if (tier->kind != TRACE_TIER_INTERPRETED && tier->kind != TRACE_TIER_COMPILED)
            continue;
        history_plot(model->history, tier_weight(model, tier), model_extent(model), progress.all,
                     WARM_UP_STEPS);
        if (g_hash_table_contains(below_top, tier))
            history_plot(model->history, tier_weight(model, tier), model_extent(model),
                         progress.below, WARM_UP_STEPS);
    }
    return progress;
}

/* A VM may define a higher tier that is switched off. */
static const char *highest_tier_used(const struct model *model) {
    const char *name = "the top tier";
    for (guint i = 0; i < model->tiers->len; i++) {
        const struct tier *tier = model->tiers->pdata[i];
        if (tier->kind == TRACE_TIER_COMPILED && tier_weight(model, tier)->value > 0)
            name = tier->name;
    }
    return name;
}

/* The run ends mostly in the top tier, and took a quarter of its time or more to get there. What
 * other rules have claimed is taken off, so this one comes after the claims are settled. */
void find_long_warm_up(struct finder *finder) {
    const struct model *model = finder->model;
    struct progress progress = progress_of(model);
    double late[2] = {0};
    for (int step = WARM_UP_STEPS * 4 / 5; step < WARM_UP_STEPS; step++) {
        late[0] += progress.below[step];
        late[1] += progress.all[step];
    }
    double settled = late[1] > 0 ? late[0] / late[1] : 1;
    double excess = 0;
    int steps = 0;
    for (int step = 0; step < WARM_UP_STEPS * 4 / 5; step++) {
        if (progress.below[step] > (settled + 0.25) * progress.all[step]) {
            excess += progress.below[step] - settled * progress.all[step];
            steps = step + 1;
        }
    }
    for (guint i = 0; i < finder->findings->len; i++) {
        const struct finding *other = finder->findings->pdata[i];
        if (strcmp(other->what, COMPILER_COST) == 0)
            return;
        excess -= other->method ? other->weight / top_tier_saving(model) : 0;
    }
    if (settled > 0.4 || excess < (double)whole_weight(model) / 4 ||
        !is_long_for_a_compiler(model, excess))
        return;
    struct window extent = model_extent(model);
    uint64_t end = extent.from + (extent.to - extent.from) / WARM_UP_STEPS * (uint64_t)steps;
    struct finding *finding = finding_new(finder, TRACE_CAUSE_JIT, "long warm-up");
    finding->advice =
        "Keep one process running for longer, or lower the VM's thresholds for compiling.";
    finding->weight = excess * top_tier_saving(model);
    finding->is_at_most = model->has_account;
    finding->where = arena_printf(finder->arena, "the run, until %s", words_for_time(end).text);
    g_string_printf(
        finding->evidence,
        "The program ran mostly below %s until %s. At its end it is there %.0f%% of the time.",
        highest_tier_used(model), words_for_time(end).text, floor(100 * (1 - settled)));
}
