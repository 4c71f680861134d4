/* summary: the run's main figures, a row each. */
#include "viewer/views/rows.h"
#include "viewer/views/time_facts.h"

static const struct column columns[] = {{"name", COLUMN_NAME}, {"value", 0}};
enum { NAME, VALUE };

/* Below this share of the wall time on a CPU, a program mostly waits. */
enum { BUSY_PERCENT = 50 };

static void add(struct table *table, const char *name, bool is_known, struct value value) {
    struct row *row = table_add(table, table->root);
    row->values[NAME] = value_text(name);
    row->values[VALUE] = is_known ? value : NO_VALUE;
}

static void add_if(struct table *table, const char *name, bool is_known, struct value value) {
    if (is_known && value.type != VALUE_NULL)
        add(table, name, true, value);
}

static void add_clocks(struct table *table, const struct model *model) {
    struct window extent = model_extent(model);
    uint64_t wall = extent.to - extent.from;
    uint64_t cpu = model_sum(model, TRACE_CELL_CPU_TIME);
    bool has_cpu = model->contents & HAS_CPU;
    add(table, "wall_time", true, value_time(wall));
    add(table, "cpu_time", has_cpu, value_time(cpu));
    add_if(table, "processes", model->processes->len > 1, value_count(model->processes->len));
    if (has_cpu && model->is_recent->len > 1 && 100.0 * (double)cpu < BUSY_PERCENT * (double)wall)
        table_note(table, arena_printf(&table->arena,
                                       "The program mostly waits, for input or for a free core: it "
                                       "was on a CPU for %s of %s, and only that can be profiled.",
                                       words_for_time(cpu).text, words_for_time(wall).text));
}

static void add_samples(struct table *table, const struct model *model) {
    static const char *const shares[TRACE_TIER_KINDS] = {
        "interpreted_share", "compiled_share", "native_share", "gc_share", "compiler_share"};
    uint64_t whole = whole_weight(model);
    uint64_t lost = model_sum(model, TRACE_CELL_LOST_SAMPLES);
    add_if(table, "sampled_time", true, value_of_weight(model, whole));
    add(table, "samples", true, value_count(model_sum(model, TRACE_CELL_SAMPLES)));
    add_if(table, "lost_samples", lost > 0, value_count(lost));
    for (int kind = 0; kind < TRACE_TIER_KINDS; kind++)
        add_if(table, shares[kind], kind_weight(model, kind) > 0,
               value_share(kind_weight(model, kind), whole));
    if (!(model->contents & HAS_SAMPLED_TIME))
        table_note_samples(table, model);
}

static void add_hits(struct table *table, const struct model *model) {
    bool has_hits = model->contents & HAS_HITS;
    bool has_both = has_hits && model->contents & HAS_SAMPLES;
    uint64_t slow = model->all_hits[TALLY_SLOW].value;
    uint64_t slow_path = slow_path_weight(model);
    add(table, "hits", has_hits, value_count(model_hits(model)));
    add(table, "slow", has_hits, value_count(slow));
    add_if(table, "typerate", has_hits, value_typerate(model->all_hits[TALLY_FAST].value, slow));
    add(table, "slow_path_time", has_both, value_of_weight(model, slow_path));
    add_if(table, "slow_path_share", has_both, value_share(slow_path, whole_weight(model)));
    table_note_sampled_hits(table, model);
}

struct table *view_summary(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns), 1);
    if (!model->contents)
        return table;
    add_clocks(table, model);
    if (model->contents & HAS_SAMPLES)
        add_samples(table, model);
    add_hits(table, model);
    add_if(table, "exits", model->contents & HAS_EXITS, value_count(model->all_exits.value));
    add_if(table, "compiles", model->contents & HAS_CODE,
           value_count(model_sum(model, TRACE_CELL_COMPILES)));
    add_if(table, "invalidations", model->contents & HAS_CODE,
           value_count(model_sum(model, TRACE_CELL_INVALIDATIONS)));
    add_if(table, "aborts", model->contents & HAS_CODE,
           value_count(model_sum(model, TRACE_CELL_ABORTS)));
    if (!(model->contents & HAS_SAMPLES))
        table_note(
            table,
            "This trace has no samples, so it does not say where the time went. " HOW_TO_SAMPLE);
    return table_finish(table);
}
