#include "viewer/views/pauses.h"

#include "viewer/base/hash.h"
#include "viewer/model/mmu.h"
#include "viewer/views/rows.h"

void row_add_pause(struct row *row, unsigned first, const struct pause_facts *pause) {
    row_add(row, first, value_count(pause->counts));
    row_add(row, first + 1, value_time(pause_clipped(pause).to - pause_clipped(pause).from));
    if (pause->counts)
        row_raise(row, first + 2, value_time(pause_length(pause)));
}

void row_link_if_longest(struct table *table, struct row *row, unsigned longest,
                         const struct pause_facts *pause) {
    if (pause_length(pause) != row->values[longest].magnitude)
        return;
    if (!row->subject)
        row_link(row, SUBJECT_SPAN, arena_allocate(&table->arena, sizeof(struct span)));
    *(struct span *)row->subject = pause_span(pause);
}

struct nesting {
    pause_visitor *visit;
    void *context;
    uint64_t *paused_until; /* by process */
};

static void visit_if_outermost(const struct pause_facts *pause, void *context) {
    const struct nesting *nesting = context;
    uint64_t *until = &nesting->paused_until[pause->track->process->index];
    if (pause_is_slice(pause) || pause->start >= *until || pause->end > *until)
        nesting->visit(pause, nesting->context);
    *until = MAX(*until, pause->end);
}

void outermost_pauses_visit(const struct model *model, pause_visitor *visit, void *context) {
    struct nesting nesting = {visit, context, g_new0(uint64_t, model->processes->len + 1)};
    pauses_visit(model, visit_if_outermost, &nesting);
    g_free(nesting.paused_until);
}

GArray *mmu_widths(const struct view_options *options) {
    GArray *widths = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_append_vals(widths, (uint64_t[]){20 * MILLISECOND, 50 * MILLISECOND}, 2);
    for (guint i = 0; options->mmu_windows && i < options->mmu_windows->len; i++) {
        uint64_t width = g_array_index(options->mmu_windows, uint64_t, i);
        guint position = 0;
        while (position < widths->len && g_array_index(widths, uint64_t, position) != width)
            position++;
        if (position == widths->len)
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

GHashTable *mmu_meters_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, mmu_meter_free);
}

void mmu_meters_add(GHashTable *meters, const GArray *widths, const struct pause_facts *pause) {
    struct mmu_meter *meter = g_hash_table_lookup(meters, pause->track->process);
    if (!meter)
        g_hash_table_insert(meters, (gpointer)pause->track->process, meter = mmu_meter_new(widths));
    mmu_add_pause(meter, pause_clipped(pause));
}

uint64_t row_set_mmu(struct row *row, unsigned first, const GArray *widths, GHashTable *meters) {
    uint64_t paused = 0;
    FOR_EACH_ENTRY (entry, meters) {
        const struct process *process = entry.key;
        bool is_whole =
            process->window.from <= process->start && process->window.to >= process->end;
        paused = saturating_add(paused, mmu_finish(entry.value));
        for (guint i = 0; i < widths->len; i++) {
            uint64_t width = g_array_index(widths, uint64_t, i);
            struct value mmu = value_percent(mmu_of(entry.value, i));
            /* MMU is null for a window shorter than its width, since time outside the window would
             * count as free of pauses. */
            bool fits =
                is_whole || window_overlap(process->window, process->start, process->end) >= width;
            if (fits && value_compare(mmu, row->values[first + i]) < 0)
                row->values[first + i] = mmu;
        }
    }
    g_hash_table_remove_all(meters);
    return paused;
}
