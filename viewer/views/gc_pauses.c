/* gc-pauses: a histogram of all pauses, with the whole run's figures in its total. */
#include "viewer/views/pauses.h"
#include "viewer/views/rows.h"

static const struct column fixed_columns[] = {
    {"pause", COLUMN_NAME},
    {"from", COLUMN_PLACE | COLUMN_DETAIL},
    {"count", COLUMN_COUNT},
    {"total", COLUMN_SUM},
    {"max_pause", 0},
    {"share", COLUMN_DERIVED},
    {"p50", COLUMN_SUMMARY},
    {"p90", COLUMN_SUMMARY},
    {"p99", COLUMN_SUMMARY},
    {"over_budget", COLUMN_SUMMARY},
    {"gc_time", COLUMN_SUMMARY},
    {"mutator_time", COLUMN_SUMMARY},
    {"gc_share", COLUMN_SUMMARY},
};
enum {
    RANGE,
    FROM,
    COUNT,
    TOTAL,
    MAX_PAUSE,
    SHARE,
    P50,
    P90,
    P99,
    OVER_BUDGET,
    GC_TIME,
    MUTATOR_TIME,
    GC_SHARE,
    FIRST_MMU
};

/* Buckets start at 0, and at 1, 2 and 5 times each power of ten from 10 us. */
static struct window bucket_of(uint64_t length) {
    struct window bucket = {0, 10000};
    for (int step = 0; length >= bucket.to; step++)
        bucket = (struct window){bucket.to, step % 3 == 1 ? bucket.to / 2 * 5 : bucket.to * 2};
    return bucket;
}

static const char *name_of(struct arena *arena, uint64_t time) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; time >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        time /= 1000;
    return arena_printf(arena, "%" G_GUINT64_FORMAT "%s", time, time > 0 ? units[unit] : "");
}

struct builder {
    struct table *table;
    GArray *widths;
    GHashTable *meters;
    struct durations durations;
};

static void add_pause(const struct pause_facts *pause, void *context) {
    struct builder *builder = context;
    struct table *table = builder->table;
    struct window bucket = bucket_of(pause_length(pause));
    struct row *row = table_group(table, table->root, NULL, bucket.from);
    if (row->values[RANGE].type == VALUE_NULL) {
        row->values[RANGE] =
            value_text(arena_printf(&table->arena, "%s to %s", name_of(&table->arena, bucket.from),
                                    name_of(&table->arena, bucket.to)));
        row->values[FROM] = value_time(bucket.from);
    }
    row_add_pause(row, COUNT, pause);
    row_add_pause(table->root, COUNT, pause);
    if (pause->budget > 0)
        row_add(table->root, OVER_BUDGET, value_count(pause_is_over_budget(pause)));
    row_link_if_longest(table, row, MAX_PAUSE, pause);
    row_link_if_longest(table, table->root, MAX_PAUSE, pause);
    mmu_meters_add(builder->meters, builder->widths, pause);
    if (pause->counts)
        durations_add(&builder->durations, pause_length(pause));
}

static void set_times(struct row *total, const struct model *model, uint64_t paused) {
    uint64_t running = 0;
    for (guint i = 0; i < model->processes->len; i++) {
        const struct process *process = model->processes->pdata[i];
        running =
            saturating_add(running, window_overlap(process->window, process->start, process->end));
    }
    total->values[GC_TIME] = value_time(paused);
    total->values[MUTATOR_TIME] = value_time(running - MIN(paused, running));
    total->values[GC_SHARE] = value_share(paused, running);
}

static struct table *new_table(const GArray *widths) {
    struct arena arena = {0};
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    g_array_append_vals(columns, fixed_columns, G_N_ELEMENTS(fixed_columns));
    mmu_add_columns(columns, widths, COLUMN_SUMMARY, &arena);
    size_t bytes = columns->len * sizeof(struct column);
    struct level level = {.columns = memcpy(arena_allocate(&arena, bytes), columns->data, bytes),
                          .size = columns->len,
                          .order = {"from"}};
    struct table *table = table_new(&level, 1);
    arena_adopt(&table->arena, &arena);
    table->total_is_the_point = true;
    return table;
}

struct table *view_gc_pauses(const struct model *model, const struct view_options *options) {
    g_autoptr(GArray) widths = mmu_widths(options);
    g_autoptr(GHashTable) meters = mmu_meters_new();
    struct table *table = new_table(widths);
    struct builder builder = {table, widths, meters};
    outermost_pauses_visit(model, add_pause, &builder);
    struct durations durations = builder.durations;
    if (durations.count > 0) {
        table->root->values[P50] = value_time(durations_percentile(&durations, 50));
        table->root->values[P90] = value_time(durations_percentile(&durations, 90));
        table->root->values[P99] = value_time(durations_percentile(&durations, 99));
    }
    durations_clear(&durations);
    if (model->contents & HAS_PAUSES)
        set_times(table->root, model, row_set_mmu(table->root, FIRST_MMU, widths, meters));
    table_share_out(table);
    return table_finish(table);
}
