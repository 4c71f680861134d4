/* Sites with many slow hits that no cause explains. */
#include "viewer/findings/finding.h"
#include "viewer/model/history.h"

enum { LOW_TYPERATE = 90, WAS_FAST = 95 };
static const double least_drop = 0.2;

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
        double score = drop > least_drop ? before * (count - before) * drop * drop : 0;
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
    uint64_t hits = model_hits(finder->model);
    if (!is_symptom(site_slow(site), hits) ||
        site_is_explained(finder->model, site, site_slow(site)))
        return;
    g_autoptr(GString) turn = g_string_new(NULL);
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    double typerate = typerate_of(site_fast(site), site_slow(site));
    bool turned = describe_turn(turn, finder->model, site);
    const char *what = turned ? "turned slow" : typerate < LOW_TYPERATE ? "low typerate" : NULL;
    if (feedback_is_megamorphic(feedback))
        what = what ? arena_printf(finder->arena, "%s, megamorphic", what) : "megamorphic";
    if (!what)
        return;
    GString *evidence = symptom_new(finder, what, site, site_slow(site), hits)->evidence;
    if (!turned)
        g_string_printf(turn, "typerate %.1f%%", typerate);
    g_string_printf(evidence, "%s, %s slow hits", turn->str, COUNTED(site_slow(site)));
    if (feedback->len > 0)
        seen_describe(g_string_append(evidence, "; saw "), feedback);
}

void find_slow_sites(struct finder *finder) {
    for (guint i = 0; i < finder->model->sites->len; i++)
        find_slow_site(finder, finder->model->sites->pdata[i]);
}
