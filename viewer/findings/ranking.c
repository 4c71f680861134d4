/* Turns what the rules found into one list: drops what is too small, gives each finding its cost as
 * a share of the same whole, so that costs can be added, and puts the greatest first. */
#include <math.h>

#include "viewer/findings/finding.h"

/* What the costs of one list are shares of. */
struct whole {
    double weight;      /* of all samples */
    double nanoseconds; /* of the run */
};

static struct whole whole_of(const struct model *model) {
    struct window extent = model_extent(model);
    uint64_t run = model->contents & HAS_SAMPLED_TIME ? whole_weight(model)
                   : model->contents & HAS_CPU        ? model_sum(model, TRACE_CELL_CPU_TIME)
                                                      : extent.to - extent.from;
    return (struct whole){(double)MAX(whole_weight(model), 1), (double)MAX(run, 1)};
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

/* Findings that have no cost come last, by how often they were seen. */
static int costliest_first(gconstpointer left, gconstpointer right) {
    const struct finding *a = *(const struct finding *const *)left;
    const struct finding *b = *(const struct finding *const *)right;
    int order = COMPARE(fmax(b->cost, -1), fmax(a->cost, -1));
    order = order ? order : COMPARE(b->share, a->share);
    return order ? order : COMPARE(b->count, a->count);
}

void findings_rank(struct finder *finder) {
    GPtrArray *findings = finder->findings;
    struct whole whole = whole_of(finder->model);
    double fractions = 0;
    double hits = 0;
    for (guint i = findings->len; i-- > 0;) {
        const struct finding *finding = findings->pdata[i];
        if (finding->is_certain || finding->share > 0 ||
            part_matters(fraction_of(finding, whole), 1)) {
            fractions += fraction_of(finding, whole);
            hits += finding->counts_hits ? (double)finding->count : 0;
        } else {
            g_ptr_array_remove_index_fast(findings, i);
        }
    }
    hits = MAX(hits, (double)model_hits(finder->model));
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        locate(finding);
        /* Estimates from counts can come to more than the run. */
        if (fractions > 1)
            shrink(finding, (1 - 1e-9) / fractions);
        double cost = fractions > 0          ? 100 * fraction_of(finding, whole)
                      : finding->counts_hits ? 100 * (double)finding->count / hits
                                             : finding->share;
        finding->cost = cost > 0 ? cost : NAN;
    }
    g_ptr_array_sort(findings, costliest_first);
}
