/* Slices of a collection that took longer than the budget that the VM gave them. */
#include "viewer/findings/finding.h"
#include "viewer/model/pause_log.h"

struct overruns {
    uint64_t count;
    uint64_t time;
    struct pause_facts worst;
};

static uint64_t overrun_of(const struct pause_facts *pause) {
    return pause_length(pause) - pause->budget;
}

static void add_overrun(const struct pause_facts *pause, void *context) {
    struct overruns *overruns = context;
    if (!pause_is_over_budget(pause))
        return;
    overruns->count++;
    overruns->time = saturating_add(overruns->time, overrun_of(pause));
    if (overrun_of(pause) > overrun_of(&overruns->worst))
        overruns->worst = *pause;
}

void find_overruns(struct finder *finder) {
    struct overruns overruns = {0};
    pauses_visit(finder->model, add_overrun, &overruns);
    if (overruns.count == 0)
        return;
    const struct pause_facts *worst = &overruns.worst;
    struct finding *finding = finding_new(finder, TRACE_CAUSE_GC, "slices over budget");
    g_string_printf(finding->evidence, "%s over by %s in all; the worst took %s of a budget of %s",
                    COUNTED(overruns.count), words_for_time(overruns.time).text,
                    words_for_time(pause_length(worst)).text, words_for_time(worst->budget).text);
    struct window extent = model_extent(finder->model);
    finding->share =
        100.0 * (double)overruns.time / (double)MAX(extent.to - extent.from, overruns.time);
    finding->where =
        arena_printf(finder->arena, "GC slice at %s", words_for_time(worst->start).text);
    finding->subject_kind = SUBJECT_SPAN;
    struct span *span = arena_allocate(finder->arena, sizeof *span);
    *span = pause_span(worst);
    finding->subject = span;
}
