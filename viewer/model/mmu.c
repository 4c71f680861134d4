#include "viewer/model/mmu.h"

void mmu_add_pause(GArray *pauses, struct window pause) {
    struct window *last =
        pauses->len > 0 ? &g_array_index(pauses, struct window, pauses->len - 1) : NULL;
    if (last && pause.from <= last->to)
        last->to = MAX(last->to, pause.to);
    else
        g_array_append_val(pauses, pause);
}

/* Any window can slide, without losing paused time, until it ends where a pause ends. */
double mmu_of(const GArray *pauses, uint64_t width) {
    const struct window *all = (const struct window *)(const void *)pauses->data;
    uint64_t worst = 0;
    uint64_t held = 0;
    for (guint last = 0, first = 0; last < pauses->len; last++) {
        uint64_t from = all[last].to > width ? all[last].to - width : 0;
        held += all[last].to - all[last].from;
        for (; first < last && all[first].to <= from; first++)
            held -= all[first].to - all[first].from;
        worst = MAX(worst, held - (from > all[first].from ? from - all[first].from : 0));
    }
    return 100.0 * (double)(width - worst) / (double)width;
}
