/* Rules for a trace that names no causes. They can say where things are slow, but not why. */
#include "viewer/model/history.h"
#include "viewer/views/finder.h"
#include "viewer/views/site_facts.h"

enum { HOT_IN_SAMPLES = 100, LOW_TYPERATE = 90, WAS_FAST = 95 };

/* Takes `evidence`. */
static struct finding *add_at(struct finder *finder, const struct site *site, const char *what,
                              struct value share, GString *evidence) {
    struct finding *finding = finding_new(finder, what);
    g_string_free(finding->evidence, TRUE);
    finding->evidence = evidence;
    finding->site = site;
    finding->share = share;
    finding->is_in_library = site && method_is_in_library(finder->model, site->method);
    return finding;
}

static bool matters(uint64_t part, uint64_t whole) {
    return part_matters((double)part, (double)whole);
}

/* Splits a site's history at the flush that best tells its two typerates apart. */
static bool describe_turn(GString *out, const struct model *model, const struct site *site) {
    g_autoptr(GArray) fast = history_points(model->history, &site->hits[TALLY_FAST]);
    g_autoptr(GArray) slow = history_points(model->history, &site->hits[TALLY_SLOW]);
    const struct point *slows = (const struct point *)(void *)slow->data;
    struct split {
        uint64_t time, fast, slow;
    } at = {0}, best = {0};
    double best_score = 0;
    double count = (double)site_fast(site) + (double)site_slow(site);
    for (guint i = 0, next = 0; i < fast->len; i++) {
        at.time = g_array_index(fast, struct point, i).time;
        at.fast = saturating_add(at.fast, g_array_index(fast, struct point, i).value);
        for (; next < slow->len && slows[next].time <= at.time; next++)
            at.slow = saturating_add(at.slow, slows[next].value);
        double before = (double)at.fast + (double)at.slow;
        if (before < HOT || count - before < HOT)
            continue;
        double drop =
            (double)at.fast / before - (double)(site_fast(site) - at.fast) / (count - before);
        double score = drop > 0.2 ? before * (count - before) * drop * drop : 0;
        if (score > best_score && typerate_of(at.fast, at.slow) >= WAS_FAST) {
            best_score = score;
            best = at;
        }
    }
    if (best_score > 0)
        g_string_append_printf(
            out, "typerate %.1f%% until %s, then %.1f%%", typerate_of(best.fast, best.slow),
            words_for_time(best.time).text,
            typerate_of(site_fast(site) - best.fast, site_slow(site) - best.slow));
    return best_score > 0;
}

static void find_slow_site(struct finder *finder, const struct site *site) {
    if (site_slow(site) < HOT || !matters(site_slow(site), model_hits(finder->model)))
        return;
    GString *evidence = g_string_new(NULL);
    double typerate = typerate_of(site_fast(site), site_slow(site));
    bool turned = describe_turn(evidence, finder->model, site);
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    bool megamorphic = feedback_is_megamorphic(feedback);
    if (!turned && !megamorphic && typerate >= LOW_TYPERATE) {
        g_string_free(evidence, TRUE);
        return;
    }
    if (!turned)
        g_string_append_printf(evidence, "typerate %.1f%%", typerate);
    g_string_append_printf(evidence, ", %s slow hits", COUNTED(site_slow(site)));
    if (feedback->len > 0)
        seen_describe(g_string_append(evidence, "; saw "), feedback);
    const char *what = turned ? "turned slow" : typerate < LOW_TYPERATE ? "low typerate" : NULL;
    if (megamorphic)
        what = what ? arena_printf(finder->arena, "%s, megamorphic", what) : "megamorphic";
    add_at(finder, site, what, value_share(site_slow(site), model_hits(finder->model)), evidence);
}

void find_slow_sites(struct finder *finder) {
    for (guint i = 0; i < finder->model->sites->len; i++)
        find_slow_site(finder, finder->model->sites->pdata[i]);
}

/* For sites with no hits to say what the shape costs. */
static void find_megamorphic_site(struct finder *finder, const struct site *site,
                                  const uint64_t *all_seen) {
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    if (!feedback_is_megamorphic(feedback))
        return;
    const struct seen *first = &g_array_index(feedback, struct seen, 0);
    bool sampled = first->cell->key.flags & TRACE_SAMPLED;
    if (first->kind_total < (sampled ? HOT_IN_SAMPLES : HOT) ||
        !matters(first->kind_total, all_seen[first->kind]))
        return;
    GString *evidence = g_string_new(NULL);
    g_string_printf(evidence, "in %s %s, saw ", COUNTED(first->kind_total),
                    sampled ? "samples" : "runs");
    seen_describe(evidence, feedback);
    add_at(finder, site, "megamorphic", value_share(first->kind_total, all_seen[first->kind]),
           evidence);
}

void find_megamorphic_sites(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t all_seen[TRACE_CELL_KINDS] = {0};
    for (int kind = 0; kind < TRACE_CELL_KINDS; kind++)
        all_seen[kind] =
            trace_cell_schemas[kind].topic == TRACE_TOPIC_TYPES ? model_sum(model, kind) : 0;
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        if (site->cells && site_hits(site) == 0)
            find_megamorphic_site(finder, site, all_seen);
    }
}

static void describe_when(GString *out, const struct model *model, const struct cell *cell) {
    g_autoptr(GArray) points = history_points(model->history, &cell->tally);
    struct point peak = {0};
    for (guint i = 0; i < points->len; i++)
        if (g_array_index(points, struct point, i).value > peak.value)
            peak = g_array_index(points, struct point, i);
    g_string_append_printf(out, "; peak at %s", words_for_time(peak.time).text);
}

static void find_exit_storm(struct finder *finder, const struct site *site) {
    uint64_t count = site_exit_count(site);
    uint64_t whole = MAX(model_hits(finder->model), finder->model->all_exits.value);
    if (count < HOT || !matters(count, whole))
        return;
    g_autoptr(GArray) exits = site_exits(site);
    GString *evidence = g_string_new(NULL);
    g_string_printf(evidence, "%s exits: ", COUNTED(count));
    seen_describe(evidence, exits);
    describe_when(evidence, finder->model, g_array_index(exits, struct seen, 0).cell);
    add_at(finder, site, "exit storm", value_share(count, whole), evidence);
}

void find_exit_storms(struct finder *finder) {
    for (guint i = 0; i < finder->model->sites->len; i++)
        find_exit_storm(finder, finder->model->sites->pdata[i]);
}

static bool counts_exits(const struct cell *cell) {
    return g_str_has_prefix(cell->key.name, "exit/") && cell->key.unit == TRACE_UNIT_COUNT;
}

/* For a VM that gives reasons but no sites. */
void find_exit_counters(struct finder *finder) {
    if (finder->model->contents & HAS_EXITS)
        return;
    uint64_t whole = 0;
    FOR_EACH_CELL (cell, finder->model, TRACE_CELL_COUNTER)
        whole = saturating_add(whole, counts_exits(cell) ? cell->tally.value : 0);
    whole = MAX(whole, model_hits(finder->model));
    FOR_EACH_CELL (cell, finder->model, TRACE_CELL_COUNTER) {
        if (!counts_exits(cell) || cell->tally.value < HOT || !matters(cell->tally.value, whole))
            continue;
        GString *evidence = g_string_new(NULL);
        g_string_printf(evidence, "%s exits, at sites not recorded", COUNTED(cell->tally.value));
        describe_when(evidence, finder->model, cell);
        struct finding *finding =
            add_at(finder, NULL, "exit storm", value_share(cell->tally.value, whole), evidence);
        finding->where = cell->key.name;
        finding->subject_kind = SUBJECT_CELL;
        finding->subject = cell;
    }
}

void find_refused_inlining(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t whole = 0;
    uint64_t heat = 0;
    for (guint i = 0; i < model->sites->len; i++)
        if (inlining_outcome(model, model->sites->pdata[i], &heat))
            whole = saturating_add(whole, heat);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct cell *outcome = inlining_outcome(model, model->sites->pdata[i], &heat);
        if (!outcome || outcome->key.context || heat < HOT || !matters(heat, whole))
            continue;
        const struct method *callee = outcome->key.subject.callee;
        GString *evidence = g_string_new(NULL);
        g_string_printf(evidence, "%s: %s calls of %s",
                        *outcome->key.name ? outcome->key.name : "no reason given", COUNTED(heat),
                        callee ? model_label(model, callee->name) : "an unknown method");
        add_at(finder, outcome->key.site, "not inlined", value_share(heat, whole), evidence);
    }
}
