/* Hot methods that never reach the top tier. */
#include "viewer/findings/slow_tiers.h"

enum {
    MANY_ABORTS = 3,       /* to go by, where nothing says how hot the method is */
    HOT_PERCENT = 1,       /* of the run, for a method that the compiler gave up on */
    VERY_HOT_PERCENT = 10, /* for one that it never tried */
};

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

static bool is_stuck(const struct model *model, const struct method *method, struct heat heat,
                     uint64_t aborts, uint64_t whole) {
    if (!method->was_profiled)
        return model->contents & HAS_HITS
                   ? aborts > 0 && heat.hits >= MAX(HOT, model_hits(model) / 100 * HOT_PERCENT)
                   : aborts >= MANY_ABORTS;
    bool ran_long = is_long_for_a_compiler(model, (double)heat.below_top);
    return heat.at_top < heat.below_top / 10 &&
           (aborts > 0 ? heat.below_top >= whole / 100 * HOT_PERCENT
                       : ran_long && heat.below_top >= whole / 100 * VERY_HOT_PERCENT);
}

/* An abort whose reason is a cause belongs to the rule for causes. */
void find_stuck_methods(struct finder *finder) {
    const struct model *model = finder->model;
    g_autoptr(GHashTable) below_top = tiers_below_top(model);
    uint64_t whole = whole_weight(model);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    FOR_EACH_CELL (cell, model, TRACE_CELL_COMPILES)
        g_hash_table_add(reached, cell->key.tier);
    for (guint i = 0; i < model->methods->len; i++) {
        const struct method *method = model->methods->pdata[i];
        const struct tier *top = method->top_tier;
        const struct cell *reason = commonest_reason(method, TRACE_CELL_ABORTS);
        if (!top || was_compiled_to(method, top) ||
            (reason ? cause_of(model, reason) != NULL : !g_hash_table_contains(reached, top)) ||
            method_is_native(method) || method_falls(method) >= MANY_FALLS)
            continue;
        uint64_t aborts = reason ? code_totals_of(method).aborts : 0;
        if (!is_stuck(model, method, heat_of(model, method, below_top), aborts, whole))
            continue;
        struct finding *finding =
            slow_tier_finding(finder, "never reached the top tier", method, reason,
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
