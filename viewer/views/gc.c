/* gc: cycle > slice > phase. */
#include "viewer/model/attributes.h"
#include "viewer/views/attribute_columns.h"
#include "viewer/views/pauses.h"
#include "viewer/views/rows.h"

static const struct column cycle_columns[] = {
    {"cycle", COLUMN_KEY},        {"kind", COLUMN_TEXT | COLUMN_OPTIONAL},
    {"reason", COLUMN_TEXT},      {"start", COLUMN_LABEL},
    {"slices", COLUMN_SUM},       {"total", COLUMN_COUNT},
    {"max_pause", COLUMN_WEIGHT}, {"cycles", COLUMN_SUMMARY},
};
enum { NUMBER, KIND, REASON, START, SLICES, TOTAL, MAX_PAUSE, CYCLES, FIRST_MMU };

static const struct column slice_columns[] = {
    {"slice", COLUMN_KEY},   {"reason", COLUMN_TEXT},     {"start", COLUMN_LABEL},
    {"total", COLUMN_COUNT}, {"budget", COLUMN_OPTIONAL},
};
enum { SLICE_REASON = 1, SLICE_START, SLICE_TOTAL, BUDGET };

static const struct column phase_columns[] = {
    {"name", COLUMN_NAME},
    {"count", COLUMN_SUM | COLUMN_DETAIL},
    {"total", COLUMN_COUNT},
    {"parallel", COLUMN_SUM | COLUMN_OPTIONAL},
};
enum { PHASE_NAME, PHASE_COUNT, PHASE_TOTAL, PARALLEL };

struct builder {
    struct table *table;
    struct attribute_columns cycles;
    struct attribute_columns slices;
    GArray *widths;
    uint64_t min_duration;
    GPtrArray *all_slices;
};

static void add_phases(struct table *table, struct row *parent, const struct phase_node *above) {
    for (const struct phase_node *node = above->first_child; node; node = node->next_sibling) {
        struct row *row = table_add(table, parent);
        row->values[PHASE_NAME] = value_text(node->phase->name);
        row->values[PHASE_COUNT] = value_count(node->count);
        row->values[PHASE_TOTAL] = value_time(node->total);
        row->values[PARALLEL] = node->parallel > 0 ? value_time(node->parallel) : NO_VALUE;
        row_link(row, SUBJECT_SPAN, parent->subject);
        add_phases(table, row, node);
    }
}

static void add_slice(struct builder *builder, struct row *cycle, const struct pause *slice,
                      guint number) {
    struct row *row = table_add(builder->table, cycle);
    row->values[NUMBER] = value_count(number);
    row->values[SLICE_REASON] = value_text(attributes_text(slice->span.attributes, "reason"));
    row->values[SLICE_START] = value_time(slice->span.start);
    row->values[SLICE_TOTAL] = value_time(pause_clipped(slice).to - pause_clipped(slice).from);
    row->values[BUDGET] = pause_budget(slice) > 0 ? value_time(pause_budget(slice)) : NO_VALUE;
    row->hidden = pause_length(slice) < builder->min_duration;
    cycle->hidden &= row->hidden;
    attribute_columns_fill(&builder->slices, row, &slice->span);
    add_phases(builder->table, row, &slice->phases);
    row_add_pause(cycle, SLICES, slice);
    row_add_pause(builder->table->root, SLICES, slice);
}

/* `cycle` is NULL for the slices that name none. */
static void add_cycle(struct builder *builder, const struct loose_span *cycle, guint number,
                      const GPtrArray *slices) {
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; slices && i < slices->len; i++)
        if (pause_is_in_window(slices->pdata[i]))
            g_ptr_array_add(shown, slices->pdata[i]);
    bool counts = cycle && window_holds(cycle->process->window, cycle->span.start);
    if (!counts && shown->len == 0)
        return;
    struct row *row = table_add(builder->table, builder->table->root);
    row->values[NUMBER] = cycle ? value_count(number) : value_text("(no cycle)");
    row->values[SLICES] = value_count(0);
    row->values[TOTAL] = value_time(0);
    row->hidden = builder->min_duration > 0;
    row_add(builder->table->root, CYCLES, value_count(counts));
    if (cycle) {
        row->values[KIND] = value_text(attributes_text(cycle->span.attributes, "kind"));
        row->values[REASON] = value_text(attributes_text(cycle->span.attributes, "reason"));
        row->values[START] = value_time(cycle->span.start);
        attribute_columns_fill(&builder->cycles, row, &cycle->span);
    }
    for (guint i = 0; slices && i < slices->len; i++)
        if (pause_is_in_window(slices->pdata[i]))
            add_slice(builder, row, slices->pdata[i], i + 1);
    row_set_mmu(row, FIRST_MMU, builder->widths, shown);
}

static GHashTable *slices_by_cycle(struct builder *builder, const struct model *model) {
    GHashTable *by_cycle =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < model->pauses->len; i++) {
        struct pause *pause = model->pauses->pdata[i];
        if (!pause_is_slice(pause))
            continue;
        bool has_cycle = pause->cycle && pause->cycle->opened &&
                         pause->cycle->span.phase->role == TRACE_ROLE_GC_CYCLE;
        gpointer cycle = has_cycle ? (gpointer)pause->cycle : NULL;
        if (!g_hash_table_contains(by_cycle, cycle))
            g_hash_table_insert(by_cycle, cycle, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_cycle, cycle), pause);
        attribute_columns_note(&builder->slices, &pause->span);
        if (pause_is_in_window(pause))
            g_ptr_array_add(builder->all_slices, pause);
    }
    return by_cycle;
}

struct table *view_gc(const struct model *model, const struct view_options *options) {
    g_autoptr(GArray) widths = mmu_widths(options);
    g_autoptr(GPtrArray) all_slices = g_ptr_array_new();
    struct builder builder = {
        .widths = widths, .min_duration = options->min_duration, .all_slices = all_slices};
    struct arena names = {0};
    attribute_columns_init(&builder.cycles, LEVEL(cycle_columns),
                           (const char *[]){"kind", "reason", NULL});
    attribute_columns_init(&builder.slices, LEVEL(slice_columns),
                           (const char *[]){"cycle", "reason", "budget_ns", NULL});
    mmu_add_columns(builder.cycles.columns, widths, 0, &names);
    for (guint i = 0; i < model->cycles->len; i++)
        attribute_columns_note(&builder.cycles, model->cycles->pdata[i]);
    g_autoptr(GHashTable) by_cycle = slices_by_cycle(&builder, model);

    struct table *table = builder.table =
        table_new((struct level[]){attribute_columns_level(&builder.cycles),
                                   attribute_columns_level(&builder.slices),
                                   LEVEL(phase_columns, .order = {"total"})},
                  3);
    if (model->contents & HAS_CYCLES) {
        table->root->values[CYCLES] = table->root->values[SLICES] = value_count(0);
        table->root->values[TOTAL] = value_time(0);
    }
    for (guint i = 0; i <= model->cycles->len; i++) {
        const struct loose_span *cycle = i < model->cycles->len ? model->cycles->pdata[i] : NULL;
        add_cycle(&builder, cycle, i + 1, g_hash_table_lookup(by_cycle, cycle));
    }
    row_set_mmu(table->root, FIRST_MMU, widths, all_slices);
    attribute_columns_finish(&builder.cycles, table, 0);
    attribute_columns_finish(&builder.slices, table, 1);
    arena_clear(&names);
    return table_finish(table);
}
