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
    GHashTable *meters;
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

static void add_slice(struct builder *builder, struct row *cycle, const struct pause *kept,
                      guint number) {
    struct pause_facts facts = pause_facts_of(kept);
    const struct pause_facts *slice = &facts;
    struct row *row = table_add(builder->table, cycle);
    row->values[NUMBER] = value_count(number);
    row->values[SLICE_REASON] = value_text(attributes_text(kept->span.attributes, "reason"));
    row->values[SLICE_START] = value_time(slice->start);
    row->values[SLICE_TOTAL] = value_time(pause_clipped(slice).to - pause_clipped(slice).from);
    row->values[BUDGET] = slice->budget > 0 ? value_time(slice->budget) : NO_VALUE;
    row->hidden = pause_length(slice) < builder->min_duration;
    cycle->hidden &= row->hidden;
    attribute_columns_fill(&builder->slices, row, &kept->span);
    add_phases(builder->table, row, &kept->phases);
    row_add_pause(cycle, SLICES, slice);
    mmu_meters_add(builder->meters, builder->widths, slice);
}

static void add_to_total(const struct pause_facts *pause, void *context) {
    struct builder *builder = context;
    if (pause_is_slice(pause)) {
        row_add_pause(builder->table->root, SLICES, pause);
        mmu_meters_add(builder->meters, builder->widths, pause);
    }
}

static bool is_in_window(const struct pause *pause) {
    struct pause_facts facts = pause_facts_of(pause);
    return pause_is_in_window(&facts);
}

/* `cycle` is NULL for the slices that name none. */
static void add_cycle(struct builder *builder, const struct loose_span *cycle, uint64_t number,
                      const GPtrArray *slices) {
    bool has_slices = false;
    for (guint i = 0; slices && i < slices->len; i++)
        has_slices |= is_in_window(slices->pdata[i]);
    bool counts = cycle && window_holds(cycle->process->window, cycle->span.start);
    if (!counts && !has_slices)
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
        if (is_in_window(slices->pdata[i]))
            add_slice(builder, row, slices->pdata[i], i + 1);
    row_set_mmu(row, FIRST_MMU, builder->widths, builder->meters);
}

static GHashTable *slices_by_cycle(struct builder *builder, const struct model *model) {
    GHashTable *by_cycle =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < model->pauses->len; i++) {
        struct pause *pause = model->pauses->pdata[i];
        if (pause->span.phase->role != TRACE_ROLE_GC_SLICE)
            continue;
        bool has_cycle = pause->cycle && pause->cycle->opened &&
                         pause->cycle->span.phase->role == TRACE_ROLE_GC_CYCLE;
        gpointer cycle = has_cycle ? (gpointer)pause->cycle : NULL;
        if (!g_hash_table_contains(by_cycle, cycle))
            g_hash_table_insert(by_cycle, cycle, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_cycle, cycle), pause);
        attribute_columns_note(&builder->slices, &pause->span);
    }
    return by_cycle;
}

struct table *view_gc(const struct model *model, const struct view_options *options) {
    g_autoptr(GArray) widths = mmu_widths(options);
    g_autoptr(GHashTable) meters = mmu_meters_new();
    struct builder builder = {
        .widths = widths, .min_duration = options->min_duration, .meters = meters};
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
        add_cycle(&builder, cycle, model->cycles_before + i + 1,
                  g_hash_table_lookup(by_cycle, cycle));
    }
    pauses_visit(model, add_to_total, &builder);
    row_set_mmu(table->root, FIRST_MMU, widths, meters);
    if (model->cycles_left_out > 0) {
        row_add(table->root, CYCLES, value_count(model->cycles_left_out));
        table_note(table, arena_printf(&table->arena,
                                       "The total is of all cycles, but the last %s are not "
                                       "listed. Set a window to see them.",
                                       words_for_count(model->cycles_left_out, true).text));
    }
    attribute_columns_finish(&builder.cycles, table, 0);
    attribute_columns_finish(&builder.slices, table, 1);
    arena_clear(&names);
    return table_finish(table);
}
