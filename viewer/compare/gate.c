#include "viewer/compare/gate.h"

#include "viewer/base/quantity.h"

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
