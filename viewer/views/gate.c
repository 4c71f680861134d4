#include "viewer/views/gate.h"

#include "viewer/views/report.h"

enum { MOST_BLAMED = 5 };

/* How far one run's CPU time may be from another's by chance alone, on a shared machine. Each
 * further baseline shows some of that spread itself, and so less needs to be assumed. */
static const double noise = 0.6;
static const double least_noise_ns = 20e6;

struct gate_run gate_run_of(const struct model *model) {
    struct gate_run run = {.has_cpu = model->contents & HAS_CPU,
                           .has_work =
                               model_hits(model) > 0 && !(model->contents & HAS_SAMPLED_HITS),
                           .cpu = model_sum(model, TRACE_CELL_CPU_TIME),
                           .hits = model_hits(model),
                           .slow = model->all_hits[TALLY_SLOW].value};
    run.has_cpu &= run.cpu > 0;
    FOR_EACH_CELL (cell, model, TRACE_CELL_MISS)
        if (cell->key.cause && *cell->key.cause->advice)
            run.cause_cost +=
                (double)cell->tally.value *
                (double)(cell->ns_per_hit ? cell->ns_per_hit : cell->key.cause->ns_per_hit);
    return run;
}

/* Work is hits, with a slow one counted twice. Causes can cost far more than that, so what they
 * cost is taken instead where it has grown by more. */
static double work_growth(struct gate_run run, struct gate_run baseline) {
    double counted =
        ((double)run.hits + (double)run.slow) / ((double)baseline.hits + (double)baseline.slow) - 1;
    if (!baseline.has_cpu || run.cause_cost <= baseline.cause_cost)
        return 100 * counted;
    double by_causes = (double)run.hits / (double)baseline.hits - 1 +
                       (run.cause_cost - baseline.cause_cost) / (double)baseline.cpu;
    return 100 * MAX(counted, by_causes);
}

struct gate_verdict gate_judge(struct gate_run run, const struct gate_run *baselines, size_t count,
                               double tolerance) {
    struct gate_verdict verdict = {run.has_cpu, run.has_work, .fastest = UINT64_MAX,
                                   .work_growth = G_MAXDOUBLE};
    for (size_t i = 0; i < count; i++) {
        verdict.has_cpu &= baselines[i].has_cpu;
        verdict.has_work &= baselines[i].has_work;
        verdict.fastest = MIN(verdict.fastest, baselines[i].cpu);
        verdict.slowest = MAX(verdict.slowest, baselines[i].cpu);
        if (verdict.has_work)
            verdict.work_growth = MIN(verdict.work_growth, work_growth(run, baselines[i]));
    }
    double doubt = noise / (double)count;
    verdict.cpu_limit = count_of_real((double)verdict.slowest * (1 + tolerance / 100 + doubt) +
                                      least_noise_ns / (double)count);
    verdict.is_faster =
        verdict.has_cpu && (double)run.cpu < (double)verdict.fastest / (1 + doubt / 4);
    verdict.takes_more_cpu = verdict.has_cpu && run.cpu > verdict.cpu_limit;
    verdict.does_more_work =
        verdict.has_work && !verdict.is_faster && verdict.work_growth > tolerance;
    return verdict;
}

/* What is named, and the column of its view that must have grown. */
static const struct {
    const char *view;
    const char *column;
    const char *noun;
    const char *measure;
} suspects[] = {
    {"methods", "count", "method", "hits"},
    {"methods", "slow", "method", "slow hits"},
    {"time", "self", "method", "own time"},
    {"causes", "slow", "cause", "misses"},
};

static void blame_rows(GPtrArray *lines, const struct table *table, size_t suspect) {
    int column = level_find(&table->levels[0], suspects[suspect].column);
    long double whole = value_number(table->root->values[column - 1]);
    size_t count = 0;
    FOR_EACH_CHILD (row, table->root) {
        const struct value *values = &row->values[column - 1]; /* old, new, change and ratio */
        if (count++ == MOST_BLAMED || value_number(values[2]) <= whole / 100)
            break;
        struct words words[2];
        struct value unit = row_value(table, row, "unit");
        g_ptr_array_add(lines, g_strdup_printf("%s %s%s%s: %s went from %s to %s",
                                               suspects[suspect].noun, row->values[0].text,
                                               unit.type == VALUE_TEXT && *unit.text ? " in " : "",
                                               unit.type == VALUE_TEXT ? unit.text : "",
                                               suspects[suspect].measure,
                                               value_words(values[0], STYLE_GROUPED, &words[0]),
                                               value_words(values[1], STYLE_GROUPED, &words[1])));
    }
}

GPtrArray *gate_blame(const struct model *model, const struct model *baseline) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        g_autofree char *change = g_strconcat(suspects[i].column, "_change", NULL);
        struct report_options options = {.view = {.top_rows_only = true, .is_for_people = true},
                                         .sort = change};
        struct table *table =
            report_build((struct request){suspects[i].view, view_named(suspects[i].view)}, model,
                         baseline, &options);
        blame_rows(lines, table, i);
        table_free(table);
    }
    return lines;
}
