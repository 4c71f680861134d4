#include "viewer/model/cause_facts.h"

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
