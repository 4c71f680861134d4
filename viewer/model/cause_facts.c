#include "viewer/model/cause_facts.h"

#include "viewer/base/text.h"

const struct explained_kind explained_kinds[] = {
    {TRACE_CELL_MISS, "misses"},
    {TRACE_CELL_EXIT, "exits"},
    {TRACE_CELL_EXIT_SKIPPED, "exits"},
    {TRACE_CELL_ABORTS, "aborted compilations"},
    {TRACE_CELL_INVALIDATIONS, "invalidations"},
    {TRACE_CELL_INLINE_DECISIONS, "refusals to inline"},
    {TRACE_CELL_COUNTER, "counted"},
    {0},
};

const struct cause *cause_named(const struct model *model, const char *name) {
    return g_hash_table_lookup(model->causes, g_hash_table_lookup(model->interned, name));
}

const struct cause *cause_of(const struct model *model, const struct cell *cell) {
    if (cell->key.kind == TRACE_CELL_MISS)
        return cell->key.cause;
    bool was_inlined = cell->key.kind == TRACE_CELL_INLINE_DECISIONS && cell->key.context;
    for (const struct explained_kind *row = explained_kinds; row->noun && !was_inlined; row++)
        if (row->kind == cell->key.kind)
            return g_hash_table_lookup(model->causes, cell->key.name);
    return NULL;
}

const struct site *blamed_site(const struct cell *cell) {
    return cell->key.site                             ? cell->key.site
           : cell_schema(cell)->subject == TRACE_SITE ? cell->key.subject.site
                                                      : NULL;
}

/* A cause's cells at one site differ in their detail, and are compared one by one. */
const struct cause *site_cause(const struct model *model, const struct site *site,
                               uint64_t *count) {
    const struct cause *chosen = NULL;
    uint64_t most = 0;
    for (const struct cell *cell = site->cells; cell && model->contents & HAS_CAUSES;
         cell = cell->next) {
        const struct cause *cause = cell->tally.value > most ? cause_of(model, cell) : NULL;
        if (cause) {
            chosen = cause;
            most = cell->tally.value;
        }
    }
    if (count)
        *count = most;
    return chosen;
}

/* A unit goes by its name as it was recorded, whatever --strip-prefix made of it. */
static bool has_callee(const struct model *model, const struct cause *cause,
                       const struct method *method) {
    const char *label = model_label(model, method->name);
    return (fits_any(cause->callee, method->name) ||
            (label != method->name && fits_any(cause->callee, label))) &&
           (!cause->callee_unit || fits_any(cause->callee_unit, method->source->recorded_name));
}

struct callee_index callee_index_of(const struct model *model,
                                    bool (*accepts)(const struct cause *cause)) {
    struct callee_index index = {model, g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < model->callee_causes->len; i++)
        if (accepts(model->callee_causes->pdata[i]))
            g_ptr_array_add(index.causes, model->callee_causes->pdata[i]);
    return index;
}

void callee_index_clear(struct callee_index *index) {
    g_ptr_array_unref(index->causes);
    g_hash_table_unref(index->by_method);
}

const struct cause *callee_cause(struct callee_index *index, const struct method *method) {
    gpointer cause = NULL;
    if (!method || index->causes->len == 0 ||
        g_hash_table_lookup_extended(index->by_method, method, NULL, &cause))
        return cause;
    for (guint i = 0; !cause && i < index->causes->len; i++)
        if (has_callee(index->model, index->causes->pdata[i], method))
            cause = index->causes->pdata[i];
    g_hash_table_insert(index->by_method, (gpointer)method, cause);
    return cause;
}
