#include "viewer/findings/claims.h"

#include "viewer/base/hash.h"

enum { REACH_SAMPLE = 1 << 29 };

struct claim {
    struct finding *finding;
    int site_index;
    uint32_t reach;
    double fraction;
    struct claim *next;
};

/* What claims are on: a site, a line, a method or a sample. All zero, it is the whole run. */
struct target {
    const void *owner; /* the method or the sample */
    const struct site *site;
    uint64_t line;
    struct claim *claims;
};

static guint hash_target(gconstpointer data) {
    const struct target *target = data;
    return hash_words((uintptr_t)target->owner, (uintptr_t)target->site, target->line);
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
    /* The method gets a target too, so that one look-up skips a frame with no claim on it. */
    target_for(finder, (struct target){key.owner});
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

void claim_sample(struct finder *finder, struct finding *finding, int site_index,
                  const struct cell *sample, double fraction) {
    add(finder, (struct target){sample},
        (struct claim){finding, site_index, REACH_SAMPLE, fraction});
}

void claim_group(struct finder *finder, struct finding *finding, const struct sample_group *group,
                 double fraction) {
    int index = group->site ? (int)finding->sites->len : NO_SITE;
    if (group->site)
        g_array_append_vals(finding->sites, &(struct finding_site){group->site}, 1);
    for (guint i = 0; i < group->samples->len; i++)
        claim_sample(finder, finding, index, group->samples->pdata[i], fraction);
}

GHashTable *tiers_below_top(const struct model *model) {
    GHashTable *tiers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < model->tiers->len; i++) {
        struct tier *tier = model->tiers->pdata[i];
        if (tier->kind == TRACE_TIER_INTERPRETED || tier->kind == TRACE_TIER_COMPILER)
            g_hash_table_add(tiers, tier);
    }
    FOR_EACH_CELL (cell, model, TRACE_CELL_COMPILES)
        if (cell->key.tier && cell->key.tier->is_outranked)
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

/* Other threads cause a wait for a core or the VM's lock, so no cure at its site ends it. */
static bool is_held_up_here(enum trace_tier_kind wait) {
    return wait != TRACE_TIER_CORE && wait != TRACE_TIER_GIL;
}

static bool saves_waits(const struct claim *claim) {
    return !(claim->reach & TRACE_REACH_NOT_WAITS) &&
           (claim->finding->kind == TRACE_CAUSE_WAIT || claim->finding->kind == TRACE_CAUSE_REPEAT);
}

static bool reaches(const struct settling *settling, const struct claim *claim) {
    enum trace_tier_kind kind = sample_tier_kind(settling->sample);
    uint32_t reach = claim->reach;
    if (reach == REACH_SAMPLE)
        return true;
    if (sample_is_wait(settling->sample) && !(saves_waits(claim) && is_held_up_here(kind)))
        return false;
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
        if (!reaches(settling, claim))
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

static void match_sample(struct settling *settling, const struct cell *sample) {
    settling->sample = sample;
    settling->is_innermost = true;
    g_ptr_array_set_size(settling->matches, 0);
    match_target(settling, (struct target){0});
    match_target(settling, (struct target){sample});
    settling->is_innermost = !(sample->key.flags & CELL_INHERITED);
    settling->methods_below = !settling->is_innermost;
    FOR_EACH_FRAME (frame, sample)
        match_frame(settling, frame.site);
}

/* A cause knows more than a general rule of its kind does, so it comes first. */
static int turn_of(const struct finding *finding) {
    static const int turns[TRACE_CAUSE_KINDS] = {[TRACE_CAUSE_WAIT] = 1,
                                                 [TRACE_CAUSE_CALL] = 3,
                                                 [TRACE_CAUSE_JIT] = 4,
                                                 [TRACE_CAUSE_GC] = 5,
                                                 [TRACE_CAUSE_ALLOCATION] = 5};
    return turns[finding->kind] + (finding->kind == TRACE_CAUSE_WAIT && !finding->cause);
}

static int in_turn(gconstpointer left, gconstpointer right) {
    const struct finding *a = (*(const struct claim *const *)left)->finding;
    const struct finding *b = (*(const struct claim *const *)right)->finding;
    return turn_of(a) != turn_of(b) ? COMPARE(turn_of(a), turn_of(b))
                                    : COMPARE(b->unshared_weight, a->unshared_weight);
}

static void share_sample(GPtrArray *matches, const struct cell *sample) {
    g_ptr_array_sort(matches, in_turn);
    double of_jit = 0;
    for (guint i = 0; i < matches->len; i++) {
        const struct claim *claim = matches->pdata[i];
        of_jit += claim->finding->kind == TRACE_CAUSE_JIT ? claim->fraction : 0;
    }
    double left = (double)sample->tally.value;
    double left_for_jit = left;
    for (guint i = 0; i < matches->len; i++) {
        const struct claim *claim = matches->pdata[i];
        bool is_jit = claim->finding->kind == TRACE_CAUSE_JIT;
        double weight = claim->fraction * (is_jit ? left_for_jit / MAX(of_jit, 1) : left);
        left = MAX(left - weight, 0);
        left_for_jit = is_jit ? left_for_jit : left;
        claim->finding->weight += weight;
        if (claim->site_index != NO_SITE)
            g_array_index(claim->finding->sites, struct finding_site, claim->site_index).weight +=
                weight;
    }
}

/* A double for each thread's name: its CPU time and the time that it was held up. */
static GHashTable *times_of_threads(const struct model *model) {
    GHashTable *times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_SAMPLE (sample, model, BUSY_LENS) {
        double *time = g_hash_table_lookup(times, sample_thread(sample));
        if (!time)
            g_hash_table_insert(times, (gpointer)sample_thread(sample), time = g_new0(double, 1));
        *time += sample_tier_kind(sample) != TRACE_TIER_CORE ? (double)sample->tally.value : 0;
    }
    return times;
}

static void weigh_unshared(struct settling *settling, const struct model *model) {
    g_autoptr(GHashTable) times = times_of_threads(model);
    g_autoptr(GHashTable) counted = g_hash_table_new_full(hash_target, same_target, g_free, NULL);
    FOR_EACH_SAMPLE (sample, model, BUSY_LENS) {
        match_sample(settling, sample);
        const double *time = g_hash_table_lookup(times, sample_thread(sample));
        for (guint i = 0; i < settling->matches->len; i++) {
            const struct claim *claim = settling->matches->pdata[i];
            struct target pair = {claim->finding, .line = (uintptr_t)time};
            claim->finding->unshared_weight += claim->fraction * (double)sample->tally.value;
            if (sample_is_wait(sample) && g_hash_table_add(counted, g_memdup2(&pair, sizeof pair)))
                claim->finding->threads_time += *time;
        }
    }
}

void claims_settle(struct finder *finder) {
    if (g_hash_table_size(finder->claims) == 0)
        return;
    g_autoptr(GHashTable) below_top = tiers_below_top(finder->model);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    struct settling settling = {finder->claims, below_top, .matches = matches};
    weigh_unshared(&settling, finder->model);
    FOR_EACH_SAMPLE (sample, finder->model, BUSY_LENS) {
        match_sample(&settling, sample);
        share_sample(matches, sample);
    }
}
