/* A wait is idle if a cause with TRACE_REACH_IDLE reaches any of its frames, by a callee or a miss.
 * It is also idle if none of the user's code is on its stack while some is on others: a thread that
 * a library keeps for itself is then waiting, and nothing that the user wrote is held up. A thread
 * that waits for a core or for the VM's lock has work to do, and so is never idle. */
#include "viewer/model/idle.h"

#include "viewer/model/cause_facts.h"
#include "viewer/model/samples.h"

static bool marks_idle(const struct cause *cause) {
    return cause->reach & TRACE_REACH_IDLE;
}

static bool has_own_code(const struct model *model) {
    FOR_EACH_SAMPLE (sample, model, (struct lens){MEASURE_WALL})
        if (sample_own_site(sample))
            return true;
    return false;
}

/* A callee counts only below the user's code, since a server's loop is idle when it waits itself,
 * and not when a handler that it calls does. */
static bool is_in_idle_reach(const struct cell *wait, GHashTable *idle_sites,
                             struct callee_index *callees) {
    bool is_below_own_code = true;
    FOR_EACH_FRAME (frame, wait) {
        if (g_hash_table_contains(idle_sites, frame.site) ||
            (is_below_own_code && callee_cause(callees, frame.site->method)))
            return true;
        is_below_own_code &= !site_is_own(frame.site);
    }
    return false;
}

void idle_mark(struct model *model) {
    const GPtrArray *waits = model->cells[TRACE_CELL_WAITING];
    if (waits->len == 0)
        return;
    g_autoptr(GHashTable) idle_sites = g_hash_table_new(NULL, NULL);
    g_auto(callee_index) callees = callee_index_of(model, marks_idle);
    FOR_EACH_CELL (miss, model, TRACE_CELL_MISS)
        if (miss->key.cause && marks_idle(miss->key.cause))
            g_hash_table_add(idle_sites, miss->key.site);
    bool expects_own_code = has_own_code(model);
    for (guint i = 0; i < waits->len; i++) {
        struct cell *wait = waits->pdata[i];
        enum trace_tier_kind kind = sample_tier_kind(wait);
        wait->is_idle = kind != TRACE_TIER_CORE && kind != TRACE_TIER_GIL &&
                        ((expects_own_code && !sample_own_site(wait)) ||
                         is_in_idle_reach(wait, idle_sites, &callees));
    }
}
