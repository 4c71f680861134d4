/* summary: the run's main figures, a row each. */
#include "viewer/model/account.h"
#include "viewer/views/rows.h"
#include "viewer/views/time_facts.h"

static const struct column columns[] = {{"name", COLUMN_NAME}, {"value", 0}};
enum { NAME, VALUE };

static struct row *add(struct table *table, const char *name, bool is_known, struct value value) {
    struct row *row = table_add(table, table->root);
    row->values[NAME] = value_text(name);
    row->values[VALUE] = is_known ? value : NO_VALUE;
    return row;
}

static void add_if(struct table *table, const char *name, bool is_known, struct value value) {
    if (is_known && value.type != VALUE_NULL)
        add(table, name, true, value);
}

static void add_parts(struct table *table, struct row *unsampled, const struct model *model,
                      enum trace_cell_kind kind, const char *prefix) {
    FOR_EACH_CELL (cell, model, kind) {
        if (cell->tally.value == 0)
            continue;
        struct row *row = table_add(table, unsampled);
        row->values[NAME] = value_text(arena_printf(&table->arena, "%s%s%s", prefix,
                                                    *cell->key.name ? ": " : "", cell->key.name));
        row->values[VALUE] = value_time(cell->tally.value);
    }
}

static void add_clocks(struct table *table, const struct model *model) {
    struct account account = account_of(model);
    add(table, "wall_time", true, value_time(account.elapsed));
    add(table, "cpu_time", account.has_cpu, value_time(account.cpu));
    add_if(table, "processes", model->processes->len > 1, value_count(model->processes->len));
    /* Before format 1.2, which added unsampled_time, this row included lost samples. */
    uint64_t sampled = model->has_account ? account.sampled : whole_weight(model);
    add_if(table, "sampled_time",
           model->contents & HAS_SAMPLES || (model->has_account && account.has_unsampled),
           model->contents & HAS_SAMPLES ? value_of_weight(model, CPU_LENS, sampled)
                                         : value_time(0));
    if (model->has_account) {
        struct row *row =
            add(table, "unsampled_time", account.has_unsampled, value_time(account.unsampled));
        add_parts(table, row, model, TRACE_CELL_RECORDER_TIME, "recording");
        add_parts(table, row, model, TRACE_CELL_LOST_TIME, "lost");
        add_if(table, "recorder_time", account.recorder > 0, value_time(account.recorder));
    }
    table->lead = describe_coverage(&table->arena, model);
    if (model->contents & HAS_CPU && !account.has_cpu)
        table_note(table, "This trace gives CPU time too seldom to tell the window's.");
    if (model->is_narrowed)
        table_note(
            table,
            "Only samples are narrowed to a phase or thread. Other figures are of the whole run.");
}

static void add_other_measures(struct table *table, const struct model *model) {
    add(table, "waiting_time", model->contents & HAS_WAITS,
        value_time(model_sum(model, TRACE_CELL_WAITING)));
    add_if(table, "idle_time", account_of(model).idle > 0, value_time(account_of(model).idle));
    uint64_t peak = model_sum(model, TRACE_CELL_PEAK_MEMORY);
    add(table, "peak_memory", peak > 0, value_of(VALUE_BYTES, peak));
    add(table, "allocated", model->contents & HAS_ALLOCATED,
        value_of(VALUE_BYTES, model_sum(model, TRACE_CELL_ALLOCATED)));
    add_if(table, "live", model->contents & HAS_LIVE,
           value_of(VALUE_BYTES, model_sum(model, TRACE_CELL_LIVE)));
}

static void add_samples(struct table *table, const struct model *model) {
    static const char *const shares[TRACE_FIRST_WAIT] = {
        "interpreted_share", "compiled_share", "native_share", "gc_share", "compiler_share"};
    uint64_t whole = whole_weight(model);
    uint64_t lost = model_sum(model, TRACE_CELL_LOST_SAMPLES);
    add(table, "samples", true, value_count(model_sum(model, TRACE_CELL_SAMPLES)));
    add_if(table, "lost_samples", lost > 0, value_count(lost));
    for (int kind = 0; kind < TRACE_FIRST_WAIT; kind++)
        add_if(table, shares[kind], kind_weight(model, kind) > 0,
               value_share(kind_weight(model, kind), whole));
    if (!(model->contents & HAS_SAMPLED_TIME))
        table_note_samples(table, model, CPU_LENS);
}

static void add_hits(struct table *table, const struct model *model) {
    bool has_hits = model->contents & HAS_HITS;
    bool has_both = has_hits && model->contents & HAS_SAMPLES;
    uint64_t slow = model->all_hits[TALLY_SLOW].value;
    uint64_t slow_path = slow_path_weight(model);
    add(table, "hits", has_hits, value_count(model_hits(model)));
    add(table, "slow", has_hits, value_count(slow));
    add_if(table, "typerate", has_hits, value_typerate(model->all_hits[TALLY_FAST].value, slow));
    add(table, "slow_path_time", has_both, value_of_weight(model, CPU_LENS, slow_path));
    add_if(table, "slow_path_share", has_both, value_share(slow_path, whole_weight(model)));
    table_note_sampled_hits(table, model);
}

struct table *view_summary(const struct model *model, const struct view_options *options) {
    struct table *table = table_new(&LEVEL(columns), 1);
    if (!model->contents)
        return table;
    const char *waiting = describe_waiting(&table->arena, model);
    if (waiting && !options->is_first_screen) /* there the findings lead with it */
        table_note(table, waiting);
    add_clocks(table, model);
    if (model->contents & HAS_SAMPLES)
        add_samples(table, model);
    if (model->has_account)
        add_other_measures(table, model);
    add_hits(table, model);
    add_if(table, "exits", model->contents & HAS_EXITS, value_count(model->all_exits.value));
    add_if(table, "compiles", model->contents & HAS_CODE,
           value_count(model_sum(model, TRACE_CELL_COMPILES)));
    add_if(table, "invalidations", model->contents & HAS_CODE,
           value_count(model_sum(model, TRACE_CELL_INVALIDATIONS)));
    add_if(table, "aborts", model->contents & HAS_CODE,
           value_count(model_sum(model, TRACE_CELL_ABORTS)));
    if (!(model->contents & HAS_ANY_MEASURE))
        table_note(
            table,
            "This trace has no samples, so it does not say where the time went. " HOW_TO_SAMPLE);
    return table_finish(table);
}
