/* Turns what the rules found into one list: drops what is too small, gives each finding its cost as
 * a share of the same whole, so that costs can be added, and puts the greatest first. */
#include <math.h>

#include "viewer/findings/claims.h"
#include "viewer/model/account.h"

/* What the costs of one list are shares of. */
struct whole {
    double weight;      /* of all samples */
    double nanoseconds; /* of the run */
};

double run_time(const struct model *model) {
    struct account account = account_of(model);
    if (!(model->contents & HAS_SAMPLED_TIME))
        return (double)MAX(model->contents & HAS_CPU ? account.cpu : account.elapsed, 1);
    double cpu = (double)(model->has_account ? account_own_cpu(&account) : whole_weight(model));
    return fmax(fmax(cpu, 1), fmin(cpu + (double)account.held_up, (double)account.elapsed));
}

static struct whole whole_of(const struct model *model) {
    double run = run_time(model);
    return (struct whole){
        model->contents & HAS_SAMPLED_TIME ? run : (double)MAX(whole_weight(model), 1), run};
}

/* Of the run, or 0 if the finding has no estimate. */
static double fraction_of(const struct finding *finding, struct whole whole) {
    return finding->weight > 0 ? finding->weight / whole.weight
                               : finding->nanoseconds / whole.nanoseconds;
}

bool findings_have_times(const GPtrArray *findings) {
    for (guint i = 0; i < findings->len; i++)
        if (fraction_of(findings->pdata[i], (struct whole){1, 1}) > 0)
            return true;
    return false;
}

static int costliest_site_first(gconstpointer left, gconstpointer right) {
    const struct finding_site *a = left;
    const struct finding_site *b = right;
    int order =
        a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(b->count, a->count);
    order = order ? order : COMPARE(frame_method(a->site)->index, frame_method(b->site)->index);
    order = order ? order : COMPARE(a->site->line, b->site->line);
    return order ? order : COMPARE(a->site->bc_index, b->site->bc_index);
}

static void locate(struct finding *finding) {
    /* A rule may weigh its sites before other findings take their share, so scale them to what is
     * left. */
    struct finding_site *sites = (struct finding_site *)(void *)finding->sites->data;
    double sum = 0;
    for (guint i = 0; i < finding->sites->len; i++)
        sum += sites[i].weight;
    for (guint i = 0; sum > finding->weight + 1 && i < finding->sites->len; i++)
        sites[i].weight *= finding->weight / sum;
    g_array_sort(finding->sites, costliest_site_first);
    if (!finding->site && !finding->method && finding->sites->len > 0)
        finding->site = g_array_index(finding->sites, struct finding_site, 0).site;
    if (finding->site)
        finding->method = finding->site->method;
    finding->is_in_library = method_is_in_library(finding->method);
}

static void shrink(struct finding *finding, double factor) {
    finding->weight *= factor;
    finding->nanoseconds *= factor;
    for (guint i = 0; i < finding->sites->len; i++)
        g_array_index(finding->sites, struct finding_site, i).weight *= factor;
}

/* Memory ranks by its share of the peak. Other findings with no cost come last, by how often they
 * were seen. */
static int costliest_first(gconstpointer left, gconstpointer right) {
    const struct finding *a = *(const struct finding *const *)left;
    const struct finding *b = *(const struct finding *const *)right;
    int order = COMPARE(b->standing, a->standing);
    order = order ? order
                  : COMPARE(b->bytes ? b->share : fmax(b->cost, -1),
                            a->bytes ? a->share : fmax(a->cost, -1));
    order = order ? order : COMPARE(b->share, a->share);
    return order ? order : COMPARE(b->count, a->count);
}

/* A symptom in a library has no cure, and is worth a look only if samples show that it costs. */
static bool is_harmless_symptom(const struct model *model, const struct finding *finding,
                                struct whole whole) {
    enum { LEAST_PERCENT = 2 };
    const struct method *method = finding->site ? finding->site->method : NULL;
    return !finding->advice && method_is_in_library(method) && method->was_profiled &&
           100 * (double)method_weight(model, method) < LEAST_PERCENT * whole.weight;
}

/* Work that grows will take more of any larger run, and often causes the collections beside it. So
 * it goes ahead of a finding that gives only an upper bound, unless that is far greater. */
static bool overtakes(const struct finding *finding, const struct finding *ahead) {
    enum { FAR_GREATER = 3 };
    return finding->kind == TRACE_CAUSE_GROWTH && ahead->is_at_most &&
           (ahead->kind == TRACE_CAUSE_CALL || ahead->kind == TRACE_CAUSE_GC) &&
           ahead->cost < FAR_GREATER * finding->cost;
}

static void sort_findings(GPtrArray *findings) {
    g_ptr_array_sort(findings, costliest_first);
    for (guint i = 1; i < findings->len; i++)
        for (guint at = i; at > 0 && overtakes(findings->pdata[at], findings->pdata[at - 1]); at--)
            g_ptr_array_insert(findings, (gint)at - 1, g_ptr_array_steal_index(findings, at));
}

static bool is_listed(const struct model *model, const struct finding *finding,
                      struct whole whole) {
    double fraction = fraction_of(finding, whole);
    return finding->is_certain ||
           (finding->share > 0 && !is_harmless_symptom(model, finding, whole)) ||
           (part_matters(fraction, 1) && 100 * fraction >= finding->least_percent);
}

/* Adds the sample to a group for each of `methods` on its stack. The group's tag is that method,
 * and its site is the nearest of the user's lines above it. */
static void pick_own_lines(struct sample_groups *groups, const struct cell *sample,
                           GHashTable *methods) {
    g_autoptr(GPtrArray) below = NULL;
    FOR_EACH_FRAME (frame, sample) {
        if (g_hash_table_contains(methods, frame.site->method)) {
            below = below ? below : g_ptr_array_new();
            if (!g_ptr_array_find(below, frame.site->method, NULL))
                g_ptr_array_add(below, frame.site->method);
        }
        while (below && below->len > 0 && site_is_own(frame.site))
            groups_add(groups, frame.site, g_ptr_array_steal_index(below, below->len - 1), sample);
    }
}

static void find_own_lines(struct finder *finder) {
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finder->findings->len; i++) {
        const struct finding *finding = finder->findings->pdata[i];
        if (finding->is_in_library)
            g_hash_table_insert(lines, (gpointer)finding->method, NULL);
    }
    g_auto(sample_groups) groups = groups_new();
    if (g_hash_table_size(lines) > 0)
        FOR_EACH_SAMPLE (sample, finder->model, BUSY_LENS)
            pick_own_lines(&groups, sample, lines);
    FOR_EACH_GROUP (group, &groups)
        if (!g_hash_table_lookup(lines, group->tag))
            g_hash_table_insert(lines, (gpointer)group->tag, (gpointer)group->site);
    for (guint i = 0; i < finder->findings->len; i++) {
        struct finding *finding = finder->findings->pdata[i];
        finding->own_line = g_hash_table_lookup(lines, finding->method);
    }
}

void findings_rank(struct finder *finder) {
    GPtrArray *findings = finder->findings;
    struct whole whole = whole_of(finder->model);
    double promised = 0;
    double hits = 0;
    for (guint i = findings->len; i-- > 0;) {
        struct finding *finding = findings->pdata[i];
        /* Threads wait side by side, so the run would shorten by their average wait. */
        if (finding->threads_time > whole.nanoseconds)
            shrink(finding, whole.nanoseconds / finding->threads_time);
        if (finding->most_weight > 0 && finding->weight > finding->most_weight)
            shrink(finding, finding->most_weight / finding->weight);
        if (is_listed(finder->model, finding, whole)) {
            promised += finding->is_at_most ? 0 : fraction_of(finding, whole);
            hits += finding->counts_hits ? (double)finding->count : 0;
        } else {
            g_ptr_array_remove_index_fast(findings, i);
        }
    }
    hits = MAX(hits, (double)model_hits(finder->model));
    bool has_times = findings_have_times(findings);
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        locate(finding);
        /* Estimates from counts can come to more than the run. */
        double fractions = finding->is_at_most ? fraction_of(finding, whole) : promised;
        if (fractions > 1)
            shrink(finding, (1 - 1e-9) / fractions);
        double cost = finding->bytes > 0     ? 0
                      : has_times            ? 100 * fraction_of(finding, whole)
                      : finding->counts_hits ? 100 * (double)finding->count / hits
                                             : finding->share;
        finding->cost = cost > 0 ? cost : NAN;
    }
    sort_findings(findings);
    find_own_lines(finder);
}
