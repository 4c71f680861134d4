#include "viewer/views/finder.h"

#include "viewer/model/units.h"
#include "viewer/views/claims.h"

static const double least_percent = 0.1;

/* In the order in which they run. */
static const struct {
    finding_rule *find;
    unsigned needs;   /* all of these contents */
    unsigned lacking; /* and none of these */
} rules[] = {
    {find_slow_sites, HAS_HITS, HAS_CAUSES},
    {find_megamorphic_sites, HAS_TYPES, HAS_CAUSES},
    {find_exit_storms, HAS_EXITS, HAS_CAUSES},
    {find_exit_counters, HAS_COUNTERS, HAS_CAUSES},
    {find_refused_inlining, HAS_INLINING, HAS_CAUSES},
    {find_overruns, HAS_PAUSES, 0},
    {find_causes, HAS_CAUSES, 0},
    {find_recompilations, HAS_CODE, 0},
    {find_stuck_methods, HAS_CODE, 0},
    {claims_settle, HAS_SAMPLES, 0},
    {find_long_warm_up, HAS_SAMPLES, 0},
};

struct finding *finding_new(struct finder *finder, const char *what) {
    struct finding *finding = arena_allocate(finder->arena, sizeof *finding);
    *finding = (struct finding){.what = what,
                                .evidence = g_string_new(NULL),
                                .sites = g_array_new(FALSE, FALSE, sizeof(struct finding_site))};
    g_ptr_array_add(finder->findings, finding);
    return finding;
}

static void clear_finding(gpointer data) {
    struct finding *finding = data;
    g_string_free(finding->evidence, TRUE);
    g_array_unref(finding->sites);
}

bool part_matters(double part, double whole) {
    return 100.0 * part >= least_percent * whole;
}

bool method_is_in_library(const struct model *model, const struct method *method) {
    return method && unit_of(model, method)->is_library;
}

void append_sentence(GString *out, const char *sentence) {
    if (*sentence)
        g_string_append_printf(out, "%s%s%s", out->len > 0 ? " " : "", sentence,
                               strchr(".!?", sentence[strlen(sentence) - 1]) ? "" : ".");
}

GPtrArray *find_all(const struct model *model, struct arena *arena) {
    g_autoptr(GHashTable) claims = claims_new();
    struct finder finder = {model, arena, g_ptr_array_new_with_free_func(clear_finding), claims};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if ((model->contents & (rules[i].needs | rules[i].lacking)) == rules[i].needs)
            rules[i].find(&finder);
    return finder.findings;
}
