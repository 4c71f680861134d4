/* Many side exits that no cause explains: at one site or, where the VM gives no sites, for one
 * reason. */
#include "viewer/findings/finding.h"
#include "viewer/model/cause_facts.h"
#include "viewer/model/history.h"

static void describe_when(GString *out, const struct model *model, const struct cell *cell) {
    g_autoptr(GArray) points = history_points(model->history, &cell->tally);
    struct point peak = {0};
    for (guint i = 0; i < points->len; i++)
        if (g_array_index(points, struct point, i).value > peak.value)
            peak = g_array_index(points, struct point, i);
    g_string_append_printf(out, "; peak at %s", words_for_time(peak.time).text);
}

void find_exit_storms(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t whole = MAX(model_hits(model), model->all_exits.value);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        uint64_t count = site_exit_count(site);
        if (!is_symptom(count, whole) || site_is_explained(model, site, count))
            continue;
        g_autoptr(GArray) exits = site_exits(site);
        GString *evidence = symptom_new(finder, "exit storm", site, count, whole)->evidence;
        g_string_printf(evidence, "%s exits: ", COUNTED(count));
        seen_describe(evidence, exits);
        describe_when(evidence, model, g_array_index(exits, struct seen, 0).cell);
    }
}

/* A process that gives exits their sites may count them by reason too. find_exit_storms has already
 * reported those, so its counters are skipped. */
static bool counts_exits(const struct cell *cell) {
    return g_str_has_prefix(cell->key.name, "exit/") && cell->key.unit == TRACE_UNIT_COUNT &&
           cell->has_no_sited_exits;
}

void find_exit_counters(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t whole = 0;
    FOR_EACH_CELL (cell, model, TRACE_CELL_COUNTER)
        whole = saturating_add(whole, counts_exits(cell) ? cell->tally.value : 0);
    whole = MAX(whole, model_hits(model));
    FOR_EACH_CELL (cell, model, TRACE_CELL_COUNTER) {
        uint64_t count = cell->tally.value;
        if (!counts_exits(cell) || !is_symptom(count, whole) || cause_of(model, cell))
            continue;
        struct finding *finding = symptom_new(finder, "exit storm", NULL, count, whole);
        g_string_printf(finding->evidence, "%s exits, at sites not recorded", COUNTED(count));
        describe_when(finding->evidence, model, cell);
        finding->where = cell->key.name;
        finding->subject_kind = SUBJECT_CELL;
        finding->subject = cell;
    }
}
