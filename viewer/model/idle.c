/* A wait is idle if a cause with TRACE_REACH_IDLE reaches any of its frames, by a callee or a miss.
 * It is also idle if none of the user's code is on its stack while some is on others: a thread that
 * a library keeps for itself is then waiting, and nothing that the user wrote is held up. A thread
 * that waits for a core or for the VM's lock has work to do, and so is never idle. */
#include "viewer/model/idle.h"

#include "viewer/model/cause_facts.h"
#include "viewer/model/samples.h"

enum verdict { NOT_LOOKED_AT, IDLE, NOT_IDLE };

static bool is_idle_callee(const struct model *model, const struct method *method) {
    for (guint i = 0; i < model->callee_causes->len; i++) {
        const struct cause *cause = model->callee_causes->pdata[i];
        if (cause->reach & TRACE_REACH_IDLE && cause_has_callee(model, cause, method))
            return true;
    }
    return false;
}

static bool has_own_code(const struct model *model) {
    FOR_EACH_SAMPLE (sample, model, (struct lens){MEASURE_WALL})
        if (sample_own_site(sample))
            return true;
    return false;
}

/* `verdicts` remembers each method's, by its index. */
static bool is_in_idle_reach(const struct model *model, const struct cell *wait,
                             GHashTable *idle_sites, guint8 *verdicts) {
    bool is_below_own_code = true;
    FOR_EACH_FRAME (frame, wait) {
        const struct method *method = frame.site->method;
        if (method && verdicts[method->index] == NOT_LOOKED_AT)
            verdicts[method->index] = is_idle_callee(model, method) ? IDLE : NOT_IDLE;
        if (g_hash_table_contains(idle_sites, frame.site) ||
            (is_below_own_code && method && verdicts[method->index] == IDLE))
            return true;
        /* A server's loop is idle when it waits itself, and not when a handler that it calls does.
         */
        is_below_own_code &= !site_is_own(frame.site);
    }
    return false;
}

void idle_mark(struct model *model) {
    const GPtrArray *waits = model->cells[TRACE_CELL_WAITING];
    if (waits->len == 0)
        return;
    g_autoptr(GHashTable) idle_sites = g_hash_table_new(NULL, NULL);
    g_autofree guint8 *verdicts = g_malloc0(model->methods->len + 1);
    FOR_EACH_CELL (miss, model, TRACE_CELL_MISS)
        if (miss->key.cause && miss->key.cause->reach & TRACE_REACH_IDLE)
            g_hash_table_add(idle_sites, miss->key.site);
    bool expects_own_code = has_own_code(model);
    for (guint i = 0; i < waits->len; i++) {
        struct cell *wait = waits->pdata[i];
        enum trace_tier_kind kind = sample_tier_kind(wait);
        wait->is_idle = kind != TRACE_TIER_CORE && kind != TRACE_TIER_GIL &&
                        ((expects_own_code && !sample_own_site(wait)) ||
                         is_in_idle_reach(model, wait, idle_sites, verdicts));
    }
}

uint64_t idle_time(const struct model *model) {
    uint64_t time = 0;
    FOR_EACH_CELL (wait, model, TRACE_CELL_WAITING)
        time = saturating_add(time, wait->is_idle ? wait->tally.value : 0);
    return time;
}
