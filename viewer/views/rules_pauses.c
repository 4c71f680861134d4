/* The rule for collections. */
#include "viewer/views/finder.h"
#include "viewer/views/pauses.h"

static uint64_t overrun_of(const struct pause *pause) {
    return pause_length(pause) - pause_budget(pause);
}

void find_overruns(struct finder *finder) {
    const struct model *model = finder->model;
    const struct pause *worst = NULL;
    uint64_t count = 0;
    uint64_t overrun = 0;
    for (guint i = 0; i < model->pauses->len; i++) {
        const struct pause *pause = model->pauses->pdata[i];
        if (!pause_is_over_budget(pause))
            continue;
        count++;
        overrun = saturating_add(overrun, overrun_of(pause));
        worst = !worst || overrun_of(pause) > overrun_of(worst) ? pause : worst;
    }
    if (!worst)
        return;
    struct finding *finding = finding_new(finder, "slices over budget");
    g_string_printf(finding->evidence, "%s over by %s in all; the worst took %s of a budget of %s",
                    COUNTED(count), words_for_time(overrun).text,
                    words_for_time(pause_length(worst)).text,
                    words_for_time(pause_budget(worst)).text);
    struct window extent = model_extent(model);
    finding->share = value_share(overrun, MAX(extent.to - extent.from, overrun));
    finding->where =
        arena_printf(finder->arena, "GC slice at %s", words_for_time(worst->span.start).text);
    finding->subject_kind = SUBJECT_SPAN;
    finding->subject = &worst->span;
}
