#include "viewer/findings/claims.h"

#include "viewer/model/code.h"

enum { NO_SITE = -1 };

struct claim {
    struct finding *finding;
    int site_index;
    uint32_t reach;
    double fraction;
    struct claim *next;
};

/* What claims are on: one site, one line of a method, a whole method or, all zero, everything. */
struct target {
    const struct method *method;
    const struct site *site;
    uint64_t line;
    struct claim *claims;
};

static guint hash_target(gconstpointer data) {
    const struct target *target = data;
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(((uintptr_t)target->method * odd + (uintptr_t)target->site + target->line) *
                       odd >>
                   32);
}

static gboolean same_target(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, offsetof(struct target, claims)) == 0;
}

GHashTable *claims_new(void) {
    return g_hash_table_new(hash_target, same_target);
}

static struct target *target_for(struct finder *finder, struct target key) {
    struct target *target = g_hash_table_lookup(finder->claims, &key);
    if (!target) {
        target = memcpy(arena_allocate(finder->arena, sizeof key), &key, sizeof key);
        g_hash_table_add(finder->claims, target);
    }
    return target;
}

static void add(struct finder *finder, struct target key, struct claim claim) {
    struct target *target = target_for(finder, key);
    claim.next = target->claims;
    /* Every method with a claim has a target of its own, so that all others are passed at once. */
    target_for(finder, (struct target){key.method});
    if (!claim.next || claim.next->finding != claim.finding) {
        target->claims = memcpy(arena_allocate(finder->arena, sizeof claim), &claim, sizeof claim);
    } else if (claim.fraction > claim.next->fraction) {
        claim.next = claim.next->next;
        *target->claims = claim;
    }
}

void claim_at_site(struct finder *finder, struct finding *finding, guint site_index, uint32_t reach,
                   double fraction) {
    const struct site *site = g_array_index(finding->sites, struct finding_site, site_index).site;
    struct target target = {frame_method(site)};
    if (!(reach & TRACE_REACH_METHOD) && reach & TRACE_REACH_LINE && site->line > 0)
        target.line = site->line;
    else if (!(reach & TRACE_REACH_METHOD))
        target.site = site;
    add(finder, target, (struct claim){finding, (int)site_index, reach, fraction});
}

void claim_method(struct finder *finder, struct finding *finding, const struct method *method,
                  uint32_t reach, double fraction) {
    add(finder, (struct target){method}, (struct claim){finding, NO_SITE, reach, fraction});
}

GHashTable *tiers_below_top(const struct model *model) {
    GHashTable *tiers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < model->tiers->len; i++) {
        struct tier *tier = model->tiers->pdata[i];
        if (tier->kind == TRACE_TIER_INTERPRETED || tier->kind == TRACE_TIER_COMPILER)
            g_hash_table_add(tiers, tier);
    }
    const struct tier *top = code_top_tier(model);
    FOR_EACH_CELL (cell, model, TRACE_CELL_COMPILES)
        if (cell->key.tier && cell->key.tier != top)
            g_hash_table_add(tiers, cell->key.tier);
    return tiers;
}

/* One sample, as its frames are visited from the innermost outwards. */
struct settling {
    GHashTable *claims;
    GHashTable *below_top;
    const struct cell *sample;
    bool is_innermost;
    unsigned methods_below; /* frames inside this one that are not C functions */
    GPtrArray *matches;     /* the largest claim of each finding */
};

static bool reaches(const struct settling *settling, uint32_t reach) {
    enum trace_tier_kind kind = sample_tier_kind(settling->sample);
    if ((reach & TRACE_REACH_UNCOMPILED && kind == TRACE_TIER_COMPILED) ||
        (reach & TRACE_REACH_NOT_NATIVE && kind == TRACE_TIER_NATIVE) ||
        (reach & REACH_BELOW_TOP_TIER &&
         !g_hash_table_contains(settling->below_top, settling->sample->key.tier)))
        return false;
    return settling->is_innermost || reach & TRACE_REACH_CALLEES ||
           (reach & TRACE_REACH_HOOKS && settling->methods_below <= 1);
}

static bool match_target(struct settling *settling, struct target key) {
    const struct target *target = g_hash_table_lookup(settling->claims, &key);
    for (struct claim *claim = target ? target->claims : NULL; claim; claim = claim->next) {
        if (!reaches(settling, claim->reach))
            continue;
        struct claim **matches = (struct claim **)settling->matches->pdata;
        guint i = 0;
        while (i < settling->matches->len && matches[i]->finding != claim->finding)
            i++;
        if (i == settling->matches->len)
            g_ptr_array_add(settling->matches, claim);
        else if (claim->fraction > matches[i]->fraction)
            matches[i] = claim;
    }
    return target;
}

static void match_frame(struct settling *settling, const struct site *site) {
    const struct method *method = frame_method(site);
    if (match_target(settling, (struct target){method})) {
        match_target(settling, (struct target){method, site});
        if (site->line > 0)
            match_target(settling, (struct target){method, NULL, site->line});
    }
    settling->is_innermost = false;
    settling->methods_below += !method_is_native(method);
}

static void settle_sample(struct settling *settling, const struct cell *sample) {
    settling->sample = sample;
    settling->is_innermost = true;
    g_ptr_array_set_size(settling->matches, 0);
    match_target(settling, (struct target){0});
    settling->is_innermost = !(sample->key.flags & CELL_INHERITED);
    settling->methods_below = !settling->is_innermost;
    if (sample->key.site)
        match_frame(settling, sample->key.site);
    const struct stack *stack = sample->key.subject.stack;
    for (int depth = 0; stack && depth < TRACE_MAX_DEPTH; stack = stack->caller, depth++)
        match_frame(settling, stack->site);
    double claimed = 0;
    for (guint i = 0; i < settling->matches->len; i++)
        claimed += ((const struct claim *)settling->matches->pdata[i])->fraction;
    for (guint i = 0; i < settling->matches->len; i++) {
        const struct claim *claim = settling->matches->pdata[i];
        double weight = (double)sample->tally.value * claim->fraction / MAX(claimed, 1);
        claim->finding->weight += weight;
        if (claim->site_index != NO_SITE)
            g_array_index(claim->finding->sites, struct finding_site, claim->site_index).weight +=
                weight;
    }
}

void claims_settle(struct finder *finder) {
    g_autoptr(GHashTable) below_top = tiers_below_top(finder->model);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    struct settling settling = {finder->claims, below_top, .matches = matches};
    FOR_EACH_CELL (sample, finder->model, weight_kind(finder->model))
        if (sample->tally.value > 0 && g_hash_table_size(finder->claims) > 0)
            settle_sample(&settling, sample);
}
