#include "viewer/model/mmu.h"

/* A window of one width that slides over the run. It always ends where the latest pause did. */
struct slider {
    guint first;   /* the index of the first pause that it touches */
    uint64_t held; /* the full length of all the pauses that it touches */
    uint64_t worst;
};

struct mmu_meter {
    const GArray *widths;
    GArray *pauses;
    struct window growing; /* the last pause, which the next may yet join */
    uint64_t paused;
    struct slider sliders[];
};

struct mmu_meter *mmu_meter_new(const GArray *widths) {
    struct mmu_meter *meter = g_malloc0(sizeof *meter + widths->len * sizeof(struct slider));
    meter->widths = widths;
    meter->pauses = g_array_new(FALSE, FALSE, sizeof(struct window));
    return meter;
}

void mmu_meter_free(gpointer data) {
    g_array_unref(((struct mmu_meter *)data)->pauses);
    g_free(data);
}

/* Only windows that end with a pause need trying: any other can be moved until it does, and holds
 * no less paused time for it. */
static void slide(struct slider *slider, const GArray *pauses, uint64_t width) {
    const struct window *all = (const struct window *)(const void *)pauses->data;
    guint last = pauses->len - 1;
    uint64_t from = all[last].to > width ? all[last].to - width : 0;
    slider->held += all[last].to - all[last].from;
    for (; slider->first < last && all[slider->first].to <= from; slider->first++)
        slider->held -= all[slider->first].to - all[slider->first].from;
    uint64_t outside = from > all[slider->first].from ? from - all[slider->first].from : 0;
    slider->worst = MAX(slider->worst, slider->held - outside);
}

static void take_growing(struct mmu_meter *meter) {
    g_array_append_val(meter->pauses, meter->growing);
    meter->paused += meter->growing.to - meter->growing.from;
    guint passed = meter->pauses->len;
    for (guint i = 0; i < meter->widths->len; i++) {
        slide(&meter->sliders[i], meter->pauses, g_array_index(meter->widths, uint64_t, i));
        passed = MIN(passed, meter->sliders[i].first);
    }
    if (passed <= meter->pauses->len / 2)
        return;
    g_array_remove_range(meter->pauses, 0, passed);
    for (guint i = 0; i < meter->widths->len; i++)
        meter->sliders[i].first -= passed;
}

void mmu_add_pause(struct mmu_meter *meter, struct window pause) {
    if (pause.from <= meter->growing.to) {
        meter->growing.to = MAX(meter->growing.to, pause.to);
        return;
    }
    take_growing(meter);
    meter->growing = pause;
}

uint64_t mmu_finish(struct mmu_meter *meter) {
    take_growing(meter);
    return meter->paused;
}

double mmu_of(const struct mmu_meter *meter, guint index) {
    uint64_t width = g_array_index(meter->widths, uint64_t, index);
    return 100.0 * (double)(width - meter->sliders[index].worst) / (double)width;
}
