#include "viewer/findings/merged.h"

#include "viewer/model/cause_facts.h"
#include "viewer/model/source.h"

/* The merged model's method. Of several with its unit and name, it is the one nearest in line. */
static const struct method *merged_method(const struct model *model, const struct method *method) {
    const char *name = method ? g_hash_table_lookup(model->interned, method->name) : NULL;
    const struct method *nearest = NULL;
    for (guint i = 0; name && i < model->methods->len; i++) {
        const struct method *other = model->methods->pdata[i];
        if (other->name == name && strcmp(other->unit, method->unit) == 0 &&
            (!nearest ||
             ABS((int64_t)other->line - method->line) < ABS((int64_t)nearest->line - method->line)))
            nearest = other;
    }
    return nearest;
}

static const struct site *merged_site(const struct model *model, const struct site *site) {
    const struct method *method = site ? merged_method(model, site->method) : NULL;
    for (const struct site *other = method ? method->sites : NULL; other; other = other->next)
        if (other->bc_index == site->bc_index && strcmp(other->bytecode, site->bytecode) == 0 &&
            (site->bc_index != NO_BC_INDEX ||
             (other->line == site->line && other->column == site->column)))
            return other;
    return NULL;
}

static bool is_same_line(const struct site *a, const struct site *b) {
    return a && b && a->method == b->method && a->line == b->line;
}

/* Whether `finding` of the merged traces says what `other` of one trace does. `site` and `method`
 * are the latter's, in the merged model. */
static bool is_twin(const struct finding *finding, const struct finding *other,
                    const struct site *site, const struct method *method) {
    if (strcmp(finding->what, other->what) != 0)
        return false;
    for (guint i = 0; i < finding->sites->len; i++)
        if (is_same_line(g_array_index(finding->sites, struct finding_site, i).site, site))
            return true;
    if (finding->where && other->where)
        return other->subject_kind != SUBJECT_CELL || strcmp(finding->where, other->where) == 0;
    return is_same_line(finding->site, site) || (finding->method == method && (method || !site));
}

static const char *copy_text(struct finder *finder, const char *text) {
    return text ? arena_copy(finder->arena, text, strlen(text)) : NULL;
}

static struct finding *copy_finding(struct finder *finder, const struct finding *other,
                                    const struct source *source) {
    const struct model *model = finder->model;
    struct finding *finding = finding_new(finder, other->kind, copy_text(finder, other->what));
    finding->advice = copy_text(finder, other->advice);
    finding->where = copy_text(finder, other->where);
    finding->cause = other->cause ? cause_named(model, other->cause->name) : NULL;
    finding->bytes = other->bytes;
    finding->share = other->bytes > 0 ? other->share : 0;
    finding->is_at_most = other->is_at_most;
    finding->standing = other->standing;
    finding->is_of_one_trace = true;
    g_string_printf(finding->evidence, "In %s: %s", source->name, other->evidence->str);
    return finding;
}

void keep_findings_of_one_trace(struct finder *finder, const struct model *alone,
                                const GPtrArray *findings) {
    const struct model *model = finder->model;
    bool weighs_alike = !((model->contents ^ alone->contents) & HAS_SAMPLED_TIME);
    for (guint i = 0; i < findings->len && alone->processes->len > 0; i++) {
        const struct finding *other = findings->pdata[i];
        const struct site *site = merged_site(model, other->site);
        const struct method *method = merged_method(model, other->method);
        struct finding *twin = NULL;
        for (guint j = 0; !twin && j < finder->findings->len; j++)
            if (is_twin(finder->findings->pdata[j], other, site, method))
                twin = finder->findings->pdata[j];
        if (!twin) {
            twin = copy_finding(finder, other,
                                ((const struct process *)alone->processes->pdata[0])->source);
            twin->site = site;
            twin->method = site ? NULL : method;
        }
        twin->is_certain = true;
        /* Only each run alone can tell how many of its threads waited side by side. */
        twin->most_weight += other->kind == TRACE_CAUSE_WAIT ? other->weight : 0;
        if (twin->is_of_one_trace) {
            twin->weight += weighs_alike ? other->weight : 0;
            twin->nanoseconds += other->nanoseconds;
            twin->count = saturating_add(twin->count, other->count);
        }
    }
}
