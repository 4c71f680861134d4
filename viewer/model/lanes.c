#include "viewer/model/lanes.h"

#include "viewer/base/order.h"

enum { PRINTED_STRETCHES = 20000, ZOOMED_STRETCHES = 600000, MOST_LOOSE_LANES = 1024 };

void lane_free(gpointer lane) {
    g_array_unref(((struct lane *)lane)->stretches);
    g_free(lane);
}

static struct lane *lane_at(struct track *track, uint32_t depth) {
    while (track->lanes->len <= depth) {
        struct lane *lane = g_new0(struct lane, 1);
        lane->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
        g_ptr_array_add(track->lanes, lane);
    }
    return track->lanes->pdata[depth];
}

static struct stretch *last_of(const struct lane *lane) {
    return lane->stretches->len > 0
               ? &g_array_index(lane->stretches, struct stretch, lane->stretches->len - 1)
               : NULL;
}

static bool absorb(struct stretch *into, const struct stretch *next, uint64_t grain) {
    if (!into || grain == 0 || next->end - into->start > grain)
        return false;
    into->mixed = into->mixed || next->mixed || into->phase != next->phase;
    into->end = next->end;
    into->busy += next->busy;
    into->count += next->count;
    if (next->longest > into->longest) {
        into->longest = next->longest;
        into->phase = next->phase;
    }
    return true;
}

static size_t merge_within_grain(GArray *array, uint64_t grain) {
    struct stretch *stretches = (struct stretch *)(void *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++)
        if (!absorb(kept > 0 ? &stretches[kept - 1] : NULL, &stretches[i], grain))
            stretches[kept++] = stretches[i];
    return g_array_set_size(array, kept)->len;
}

static void coarsen(struct model *model) {
    size_t budget = model_needs(model, NEED_ZOOM) ? ZOOMED_STRETCHES : PRINTED_STRETCHES;
    while (model->stretch_limit > 0 && model->stretches > budget / 2 &&
           model->grain <= TRACE_MAX_TIME) {
        model->grain = MAX(2 * model->grain, 256);
        model->stretches = 0;
        size_t lanes = 0;
        for (guint i = 0; i < model->tracks->len; i++) {
            const struct track *track = model->tracks->pdata[i];
            for (guint depth = 0; !track->loose && depth < track->lanes->len; depth++, lanes++)
                model->stretches += merge_within_grain(
                    ((struct lane *)track->lanes->pdata[depth])->stretches, model->grain);
        }
        budget = MAX(budget, 8 * lanes);
    }
    model->stretch_limit = budget;
}

struct stretch stretch_of(const struct span *span, struct window window) {
    uint64_t start = MAX(span->start, window.from);
    uint64_t length = window_overlap(window, span->start, span->end);
    bool shows = length > 0 || window_holds(window, span->start);
    return (struct stretch){start,       start + length, length, length,
                            span->phase, shows,          false,  start > span->start};
}

void lanes_add(struct model *model, struct track *track, const struct span *span, bool ended) {
    struct stretch stretch = stretch_of(span, track->process->window);
    if (stretch.count == 0)
        return;
    struct lane *lane = lane_at(track, span->depth);
    lane->open.count = 0;
    if (last_of(lane) && last_of(lane)->end > stretch.start) {
        track->unplaced += ended;
    } else if (!ended) {
        lane->open = stretch;
    } else if (!absorb(last_of(lane), &stretch, model->grain)) {
        g_array_append_val(lane->stretches, stretch);
        if (++model->stretches > model->stretch_limit)
            coarsen(model);
    }
}

void lanes_add_anywhere(struct model *model, struct track *track, struct span *span) {
    uint64_t start = stretch_of(span, track->process->window).start;
    span->depth = 0;
    while (span->depth + 1 < MOST_LOOSE_LANES && last_of(lane_at(track, span->depth)) &&
           last_of(lane_at(track, span->depth))->end > start)
        span->depth++;
    lanes_add(model, track, span, true);
}

void lanes_pack(struct track *track) {
    g_ptr_array_sort(track->loose, spans_by_start);
    g_ptr_array_set_size(track->lanes, 0);
    track->unplaced = 0;
    for (guint i = 0; i < track->loose->len; i++) {
        struct span *span = track->loose->pdata[i];
        struct stretch stretch = stretch_of(span, track->process->window);
        for (span->depth = 0; stretch.count > 0 && span->depth < MOST_LOOSE_LANES; span->depth++) {
            struct lane *lane = lane_at(track, span->depth);
            if (!last_of(lane) || last_of(lane)->end <= stretch.start) {
                g_array_append_val(lane->stretches, stretch);
                break;
            }
        }
        track->unplaced += span->depth == MOST_LOOSE_LANES;
    }
    track->needs_packing = false;
}

guint lane_first_reaching(const struct lane *lane, uint64_t time) {
    FIND_FIRST(first, lane->stretches->len,
               g_array_index(lane->stretches, struct stretch, first).end < time);
    return first;
}

struct track *track_new(struct model *model, const struct process *process, const char *name) {
    struct track *track = arena_allocate(&model->arena, sizeof *track);
    track->process = process;
    track->name = name;
    track->lanes = g_ptr_array_new_with_free_func(lane_free);
    g_ptr_array_add(model->tracks, track);
    return track;
}

char *track_label(const struct model *model, const struct track *track) {
    GString *label = g_string_new(track->guest ? track->guest->name : track->name);
    if (label->len == 0)
        g_string_printf(label, "thread %" G_GUINT64_FORMAT,
                        track->guest ? track->guest->id : track->id);
    if (model->processes->len > 1 && track->process->pid != 0)
        g_string_append_printf(label, " (pid %" G_GUINT64_FORMAT ")", track->process->pid);
    else if (model->processes->len > 1)
        g_string_append_printf(label, " (process %u)", track->process->index + 1);
    return g_string_free(label, FALSE);
}
