/* Rules for what happens to compiled code over a run. */
#include <math.h>

#include "viewer/model/code.h"
#include "viewer/model/history.h"
#include "viewer/views/cause_facts.h"
#include "viewer/views/claims.h"

enum {
    MANY_FALLS = 5,        /* out of compiled code, in one process */
    VERY_MANY_FALLS = 10,  /* which are a finding even where samples show no cost */
    MANY_ABORTS = 3,       /* to go by, where nothing says how hot the method is */
    HOT_PERCENT = 1,       /* of the run, for a method that the compiler gave up on */
    VERY_HOT_PERCENT = 10, /* for one that it never tried */
    WARM_UP_STEPS = 40,
};

/* Nothing says how much faster better code would be, so these rules assume twice as fast. */
static const double saving = 0.5;
static const double least_nanoseconds = 250e6;

/* The cell of one kind with the greatest count, among a method's and its sites'. */
static const struct cell *commonest(const struct method *method, enum trace_cell_kind kind) {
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

static struct finding *add_for(struct finder *finder, const char *what, const struct method *method,
                               const struct cell *reason, const char *advice) {
    struct finding *finding = finding_new(finder, what);
    finding->cause = reason ? cause_of(finder->model, reason) : NULL;
    finding->advice =
        finding->cause && cause_is_curable(finding->cause) ? finding->cause->advice : advice;
    finding->method = method;
    finding->site = reason ? blamed_site(reason) : NULL;
    finding->is_in_library = method_is_in_library(finder->model, method);
    if (finding->site)
        g_array_append_vals(finding->sites,
                            &(struct finding_site){finding->site, reason->tally.value}, 1);
    claim_method(finder, finding, method, REACH_BELOW_TOP_TIER, saving);
    return finding;
}

static void describe_reason(struct finding *finding, const struct cell *reason) {
    if (reason && *reason->key.name)
        g_string_append_printf(finding->evidence, ", most often for \"%s\" (%s)", reason->key.name,
                               COUNTED(reason->tally.value));
    g_string_append_c(finding->evidence, '.');
    append_sentence(finding->evidence, finding->cause ? finding->cause->explanation : "");
}

/* Code that is thrown away because better code has replaced it is no fall. */
static uint64_t falls_of(const struct method *method) {
    uint64_t falls = 0;
    for (guint i = 0; method->code && i < method->code->events->len; i++) {
        const struct code_event *event = &g_array_index(method->code->events, struct code_event, i);
        falls +=
            event->change == TRACE_INVALIDATED && !event->after && (event->before || !event->tier);
    }
    return falls > 0 ? falls / method->code->processes : 0;
}

void find_recompilations(struct finder *finder) {
    const struct model *model = finder->model;
    for (guint i = 0; i < model->methods->len; i++) {
        const struct method *method = model->methods->pdata[i];
        if (falls_of(method) < MANY_FALLS)
            continue;
        struct code_totals totals = code_totals_of(method);
        const struct cell *reason = commonest(method, TRACE_CELL_INVALIDATIONS);
        const struct cause *cause = reason ? cause_of(model, reason) : NULL;
        if (totals.compiles < MANY_FALLS ||
            (cause && (!cause_is_curable(cause) || cause->reach & TRACE_REACH_COUNTED)))
            continue;
        struct finding *finding = add_for(finder, "recompiled again and again", method, reason,
                                          "Keep what the compiler assumed there true for the whole "
                                          "run, or let it see every case early.");
        finding->count = totals.invalidations;
        finding->is_certain =
            !(model->contents & HAS_SAMPLES) || falls_of(method) >= VERY_MANY_FALLS;
        g_string_printf(finding->evidence, "%s was compiled %s times and thrown away %s times",
                        model_label(model, method->name), COUNTED(totals.compiles),
                        COUNTED(totals.invalidations));
        describe_reason(finding, reason);
    }
}

static bool was_compiled_to(const struct method *method, const struct tier *top) {
    for (const struct cell *cell = method->cells; cell; cell = cell->next)
        if (cell->key.kind == TRACE_CELL_COMPILES && cell->key.tier == top)
            return true;
    return false;
}

struct heat {
    uint64_t hits;
    uint64_t below_top;
    uint64_t at_top; /* a method gets there without being compiled when it is inlined */
};

static struct heat heat_of(const struct model *model, const struct method *method,
                           GHashTable *below_top) {
    struct heat heat = {0};
    for (const struct site *site = method->sites; site; site = site->next) {
        heat.hits = saturating_add(heat.hits, site_hits(site));
        for (const struct cell *cell = site->cells; cell; cell = cell->next) {
            if (cell->key.kind != weight_kind(model) || cell->key.flags & CELL_INHERITED)
                continue;
            if (g_hash_table_contains(below_top, cell->key.tier))
                heat.below_top = saturating_add(heat.below_top, cell->tally.value);
            else if (sample_tier_kind(cell) == TRACE_TIER_COMPILED)
                heat.at_top = saturating_add(heat.at_top, cell->tally.value);
        }
    }
    return heat;
}

static bool is_stuck(const struct model *model, struct heat heat, uint64_t aborts, uint64_t whole) {
    if (!(model->contents & HAS_SAMPLES))
        return model->contents & HAS_HITS
                   ? aborts > 0 && heat.hits >= MAX(HOT, model_hits(model) / 100 * HOT_PERCENT)
                   : aborts >= MANY_ABORTS;
    bool ran_long =
        !(model->contents & HAS_SAMPLED_TIME) || (double)heat.below_top >= least_nanoseconds;
    return heat.at_top < heat.below_top / 10 &&
           (aborts > 0 ? heat.below_top >= whole / 100 * HOT_PERCENT
                       : ran_long && heat.below_top >= whole / 100 * VERY_HOT_PERCENT);
}

/* An abort whose reason is a cause belongs to the rule for causes. */
void find_stuck_methods(struct finder *finder) {
    const struct model *model = finder->model;
    const struct tier *top = code_top_tier(model);
    g_autoptr(GHashTable) below_top = tiers_below_top(model);
    uint64_t whole = whole_weight(model);
    bool any_reached_top = false;
    FOR_EACH_CELL (cell, model, TRACE_CELL_COMPILES)
        any_reached_top |= cell->key.tier == top;
    for (guint i = 0; top && i < model->methods->len; i++) {
        const struct method *method = model->methods->pdata[i];
        const struct cell *reason = commonest(method, TRACE_CELL_ABORTS);
        if (was_compiled_to(method, top) ||
            (reason ? cause_of(model, reason) != NULL : !any_reached_top) ||
            method_is_native(method) || falls_of(method) >= MANY_FALLS)
            continue;
        uint64_t aborts = reason ? code_totals_of(method).aborts : 0;
        if (!is_stuck(model, heat_of(model, method, below_top), aborts, whole))
            continue;
        struct finding *finding = add_for(finder, "never reached the top tier", method, reason,
                                          reason ? "Remove what the compiler gave up on, or move "
                                                   "the hot loop into a small method of its own."
                                                 : "Move its hot part into a small method of its "
                                                   "own, which the compiler will take up.");
        finding->count = aborts;
        finding->is_certain = true;
        g_string_printf(finding->evidence,
                        "%s is hot, but never reached %s: ", model_label(model, method->name),
                        top->name);
        if (reason)
            g_string_append_printf(finding->evidence, "the compiler gave up %s time%s",
                                   COUNTED(aborts), aborts == 1 ? "" : "s");
        else
            g_string_append(finding->evidence, "the VM gives no reason");
        describe_reason(finding, reason);
    }
}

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
    for (guint i = 0; i < finder->findings->len; i++)
        excess -= ((const struct finding *)finder->findings->pdata[i])->method
                      ? ((const struct finding *)finder->findings->pdata[i])->weight / saving
                      : 0;
    if (settled > 0.4 || excess < (double)whole_weight(model) / 4 ||
        (model->contents & HAS_SAMPLED_TIME && excess < least_nanoseconds))
        return;
    struct window extent = model_extent(model);
    uint64_t end = extent.from + (extent.to - extent.from) / WARM_UP_STEPS * (uint64_t)steps;
    struct finding *finding = finding_new(finder, "long warm-up");
    finding->advice =
        "Keep one process running for longer, or lower the VM's thresholds for compiling.";
    finding->weight = excess * saving;
    finding->where = arena_printf(finder->arena, "the run, until %s", words_for_time(end).text);
    g_string_printf(
        finding->evidence,
        "The program ran mostly below %s until %s. At its end it is there %.0f%% of the time.",
        code_top_tier(model) ? code_top_tier(model)->name : "the top tier",
        words_for_time(end).text, floor(100 * (1 - settled)));
}
