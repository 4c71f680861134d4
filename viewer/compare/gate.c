#include "viewer/compare/gate.h"

#include "viewer/base/order.h"
#include "viewer/base/quantity.h"
#include "viewer/model/account.h"
#include "viewer/model/history.h"

/* On a shared machine, one run's CPU time may be 60% from another's by chance alone. A part of the
 * time has the same room for its own size, so a part that is new shows long before the whole does.
 */
const struct gate_rule gate_rules[GATE_FIGURES] = {
    [GATE_CPU] = {"cpu_time", "CPU time", MEASURE_CPU, 0.6, 0, 20e6},
    [GATE_NATIVE] = {"native_time", "time in C", MEASURE_CPU, 0.6, 0.1, 40e6, true},
    [GATE_WAITING] = {"waiting_time", "waiting", MEASURE_WALL, 0.25, 0.15, 50e6, true},
    [GATE_ALLOCATED] = {"allocated", "allocated", MEASURE_ALLOCATED, 0.15, 0, 4 << 20},
    [GATE_PEAK] = {"peak_memory", "peak memory", MEASURE_LIVE, 0.25, 0, 8 << 20},
};

/* Between two flushes, bytecode may run this many times slower than usual and still be bytecode. */
static const double slowest_pace = 3;

char *gate_figure_names(void) {
    GString *names = g_string_new(NULL);
    for (int figure = 0; figure < GATE_FIGURES; figure++)
        g_string_append_printf(names, "%s%s", figure ? ", " : "", gate_rules[figure].name);
    return g_string_free(names, FALSE);
}

/* What was counted between two flushes. */
struct stretch {
    double cpu, hits;
};

static int fastest_first(gconstpointer left, gconstpointer right) {
    const struct stretch *a = left;
    const struct stretch *b = right;
    return COMPARE(a->cpu / MAX(a->hits, 1), b->cpu / MAX(b->hits, 1));
}

static void add_stretches(GArray *stretches, const struct model *model, const struct cell *cpu) {
    g_autoptr(GArray) times = history_points(model->history, &cpu->tally);
    guint first = stretches->len;
    for (guint i = 0; i < times->len; i++)
        g_array_append_vals(
            stretches, &(struct stretch){(double)g_array_index(times, struct point, i).value}, 1);
    for (int role = TALLY_FAST; role <= TALLY_SLOW; role++) {
        g_autoptr(GArray) hits = history_points(model->history, &model->all_hits[role]);
        for (guint i = 0, at = 0; i < hits->len && times->len > 0; i++) {
            struct point point = g_array_index(hits, struct point, i);
            while (at + 1 < times->len && g_array_index(times, struct point, at).time < point.time)
                at++;
            g_array_index(stretches, struct stretch, first + at).hits += (double)point.value;
        }
    }
}

/* Exact recording takes no samples. Its time in C shows as stretches with CPU time but few hits. */
static uint64_t time_without_hits(const struct model *model) {
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    FOR_EACH_CELL (cpu, model, TRACE_CELL_CPU_TIME)
        add_stretches(array, model, cpu);
    g_array_sort(array, fastest_first);
    const struct stretch *stretches = (const struct stretch *)(void *)array->data;
    double usual_pace = 0; /* that of the median hit */
    double seen = 0;
    for (guint i = 0; i < array->len && 2 * seen < (double)model_hits(model); i++) {
        usual_pace = stretches[i].cpu / MAX(stretches[i].hits, 1);
        seen += stretches[i].hits;
    }
    double time = 0;
    for (guint i = 0; i < array->len; i++)
        time += MAX(stretches[i].cpu - slowest_pace * usual_pace * stretches[i].hits, 0);
    return count_of_real(time);
}

static void set(struct gate_run *run, enum gate_figure figure, bool is_known, uint64_t value) {
    run->has[figure] = is_known;
    run->figures[figure] = is_known ? value : 0;
}

/* Where jitview watched the run, waiting is the time in which all of it slept. That needs no
 * samples, and does not grow with the number of threads. */
static void set_waiting(struct gate_run *run, const struct model *model) {
    set(run, GATE_WAITING, model->contents & HAS_WAITS, account_of(model).held_up);
    FOR_EACH_CELL (cell, model, TRACE_CELL_ASLEEP)
        if (!model->is_narrowed)
            set(run, GATE_WAITING, true, model_sum(model, cell->key.kind));
}

struct gate_run gate_run_of(const struct model *model) {
    struct gate_run run = {.has_work =
                               model_hits(model) > 0 && !(model->contents & HAS_SAMPLED_HITS),
                           .hits = model_hits(model),
                           .slow = model->all_hits[TALLY_SLOW].value};
    uint64_t cpu = model_sum(model, TRACE_CELL_CPU_TIME);
    uint64_t peak = model_sum(model, TRACE_CELL_PEAK_MEMORY);
    set(&run, GATE_CPU, cpu > 0, cpu);
    if (model->contents & HAS_SAMPLED_TIME)
        set(&run, GATE_NATIVE, cpu > 0, kind_weight(model, TRACE_TIER_NATIVE));
    else if (run.has_work)
        set(&run, GATE_NATIVE, cpu > 0, time_without_hits(model));
    set_waiting(&run, model);
    set(&run, GATE_ALLOCATED, model->contents & HAS_ALLOCATED,
        model_sum(model, TRACE_CELL_ALLOCATED));
    set(&run, GATE_PEAK, peak > 0, peak);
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
    if (!baseline.has[GATE_CPU] || run.cause_cost <= baseline.cause_cost)
        return 100 * counted;
    double by_causes = (double)run.hits / (double)baseline.hits - 1 +
                       (run.cause_cost - baseline.cause_cost) / (double)baseline.figures[GATE_CPU];
    return 100 * MAX(counted, by_causes);
}

static double time_of(const struct gate_run *run, enum gate_figure part) {
    return (double)run->figures[GATE_CPU] +
           (part == GATE_WAITING ? (double)run->figures[GATE_WAITING] : 0);
}

static struct gate_reading read_figure(enum gate_figure figure, const struct gate_run *run,
                                       const struct gate_run *baselines, size_t count,
                                       double tolerance) {
    const struct gate_rule *rule = &gate_rules[figure];
    struct gate_reading reading = {run->has[figure], .least = UINT64_MAX};
    double cpu = 0;
    double time = 0;
    for (const struct gate_run *baseline = baselines; baseline < baselines + count; baseline++) {
        reading.is_compared &= baseline->has[figure];
        reading.least = MIN(reading.least, baseline->figures[figure]);
        reading.greatest = MAX(reading.greatest, baseline->figures[figure]);
        cpu = MAX(cpu, (double)baseline->figures[GATE_CPU]);
        time = MAX(time, time_of(baseline, figure));
    }
    double greatest = (double)reading.greatest;
    double room =
        (rule->noise * greatest + rule->noise_of_cpu * cpu + rule->least_noise) / (double)count;
    reading.limit = count_of_real(
        greatest + (rule->is_part_of_time ? time : greatest) * tolerance / 100 + room);
    reading.fails = reading.is_compared && run->figures[figure] > reading.limit &&
                    (!rule->is_part_of_time || time_of(run, figure) > time * (1 + tolerance / 100));
    return reading;
}

struct gate_verdict gate_judge(struct gate_run run, const struct gate_run *baselines, size_t count,
                               double tolerance) {
    struct gate_verdict verdict = {.has_work = run.has_work, .work_growth = G_MAXDOUBLE};
    for (enum gate_figure figure = 0; figure < GATE_FIGURES; figure++)
        verdict.readings[figure] = read_figure(figure, &run, baselines, count, tolerance);
    for (size_t i = 0; i < count; i++) {
        verdict.has_work &= baselines[i].has_work;
        if (verdict.has_work)
            verdict.work_growth = MIN(verdict.work_growth, work_growth(run, baselines[i]));
    }
    const struct gate_reading *cpu = &verdict.readings[GATE_CPU];
    double doubt = gate_rules[GATE_CPU].noise / (double)count;
    verdict.is_faster =
        cpu->is_compared && (double)run.figures[GATE_CPU] < (double)cpu->least / (1 + doubt / 4);
    verdict.does_more_work =
        verdict.has_work && !verdict.is_faster && verdict.work_growth > tolerance;
    return verdict;
}
