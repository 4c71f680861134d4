#include "viewer/views/pauses.h"

#include "viewer/model/attributes.h"
#include "viewer/model/mmu.h"

static const struct process *process_of(const struct pause *pause) {
    return pause->span.track->process;
}

struct window pause_clipped(const struct pause *pause) {
    struct window window = process_of(pause)->window;
    uint64_t from = MAX(pause->span.start, window.from);
    return (struct window){from, from + window_overlap(window, pause->span.start, pause->span.end)};
}

bool pause_is_in_window(const struct pause *pause) {
    return pause->counts || pause_clipped(pause).to > pause_clipped(pause).from;
}

bool pause_is_slice(const struct pause *pause) {
    return pause->span.phase->role == TRACE_ROLE_GC_SLICE;
}

uint64_t pause_length(const struct pause *pause) {
    return pause->span.end - pause->span.start;
}

uint64_t pause_budget(const struct pause *pause) {
    const struct attribute *budget = attributes_find(pause->span.attributes, "budget_ns");
    return budget && budget->number > 0 ? (uint64_t)budget->number : 0;
}

bool pause_is_over_budget(const struct pause *pause) {
    return pause->counts && pause_budget(pause) > 0 && pause_length(pause) > pause_budget(pause);
}

void row_add_pause(struct row *row, unsigned first, const struct pause *pause) {
    row_add(row, first, value_count(pause->counts));
    row_add(row, first + 1, value_time(pause_clipped(pause).to - pause_clipped(pause).from));
    if (pause->counts)
        row_raise(row, first + 2, value_time(pause_length(pause)));
}

GPtrArray *outermost_pauses(const struct model *model) {
    GPtrArray *pauses = g_ptr_array_new();
    uint64_t *paused_until = g_new0(uint64_t, model->processes->len + 1);
    for (guint i = 0; i < model->pauses->len; i++) {
        struct pause *pause = model->pauses->pdata[i];
        uint64_t *until = &paused_until[process_of(pause)->index];
        bool is_inside = pause->span.start < *until && pause->span.end <= *until;
        if (pause_is_in_window(pause) && (pause_is_slice(pause) || !is_inside))
            g_ptr_array_add(pauses, pause);
        *until = MAX(*until, pause->span.end);
    }
    g_free(paused_until);
    return pauses;
}

GArray *mmu_widths(const struct view_options *options) {
    GArray *widths = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_append_vals(widths, (uint64_t[]){20 * MILLISECOND, 50 * MILLISECOND}, 2);
    for (guint i = 0; options->mmu_windows && i < options->mmu_windows->len; i++) {
        uint64_t width = g_array_index(options->mmu_windows, uint64_t, i);
        guint place = 0;
        while (place < widths->len && g_array_index(widths, uint64_t, place) != width)
            place++;
        if (place == widths->len)
            g_array_append_val(widths, width);
    }
    return widths;
}

void mmu_add_columns(GArray *columns, const GArray *widths, unsigned flags, struct arena *names) {
    for (guint i = 0; i < widths->len; i++) {
        double milliseconds = (double)g_array_index(widths, uint64_t, i) / MILLISECOND;
        struct column column = {arena_printf(names, "mmu%.15g", milliseconds), flags};
        g_array_append_val(columns, column);
    }
}

uint64_t row_set_mmu(struct row *row, unsigned first, const GArray *widths,
                     const GPtrArray *pauses) {
    g_autoptr(GHashTable) by_process =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < pauses->len; i++) {
        const struct pause *pause = pauses->pdata[i];
        GArray *merged = g_hash_table_lookup(by_process, process_of(pause));
        if (!merged) {
            merged = g_array_new(FALSE, FALSE, sizeof(struct window));
            g_hash_table_insert(by_process, (gpointer)process_of(pause), merged);
        }
        mmu_add_pause(merged, pause_clipped(pause));
    }
    uint64_t paused = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, by_process);
    for (gpointer key = NULL, value = NULL; g_hash_table_iter_next(&iterator, &key, &value);) {
        const struct process *process = key;
        const GArray *merged = value;
        bool is_whole =
            process->window.from <= process->start && process->window.to >= process->end;
        for (guint i = 0; i < merged->len; i++) {
            struct window pause = g_array_index(merged, struct window, i);
            paused = saturating_add(paused, pause.to - pause.from);
        }
        for (guint i = 0; i < widths->len; i++) {
            uint64_t width = g_array_index(widths, uint64_t, i);
            struct value mmu = value_percent(mmu_of(merged, width));
            /* A window shorter than the width would take time outside it for the program's. */
            bool fits =
                is_whole || window_overlap(process->window, process->start, process->end) >= width;
            if (fits && value_compare(mmu, row->values[first + i]) < 0)
                row->values[first + i] = mmu;
        }
    }
    return paused;
}
