/* Managing memory takes much of the run. Each line is blamed for it by the bytes that it allocates
 * or, where those were not sampled, by the collections that began there. */
#include <math.h>

#include "viewer/findings/claims.h"
#include "viewer/model/account.h"
#include "viewer/model/pause_log.h"

enum {
    LEAST_PERCENT = 15,
    LEAST_UNCLAIMED_PERCENT = 5, /* once other findings have taken their time */
    LEAST_NANOSECONDS = 50 * 1000 * 1000,
    FEWEST_SAMPLES = 25,          /* where they have no times */
    HEAVY_BYTES_A_NANOSECOND = 1, /* of CPU time, so 1 GB a second */
    LEAST_FEEDER_PERCENT = 5,
    MOST_FEEDERS_NAMED = 3
};

struct paused {
    uint64_t time;
    uint64_t until; /* pauses come in order of their start, and one may lie inside another */
};

static void add_pause(const struct pause_facts *pause, void *context) {
    struct paused *paused = context;
    struct window window = pause_clipped(pause);
    paused->time += window.to - MIN(MAX(window.from, paused->until), window.to);
    paused->until = MAX(paused->until, window.to);
}

/* Pauses are by the clock, so on a busy machine they are scaled down to the part of the run in
 * which the program had a core. */
static double paused_time(const struct model *model, const struct account *account) {
    struct paused paused = {0};
    pauses_visit(model, add_pause, &paused);
    return (double)paused.time * fmin(run_time(model) / (double)MAX(account->elapsed, 1), 1);
}

/* A VM cannot sample a thread that is inside its allocator. So where the program allocates very
 * fast, the CPU time that has no samples is at stake too. */
static double allocating_time(const struct model *model, const struct account *account) {
    uint64_t cpu = account_own_cpu(account);
    return model_sum(model, TRACE_CELL_ALLOCATED) >= HEAVY_BYTES_A_NANOSECOND * cpu
               ? (double)account_own_unsampled(account)
               : 0;
}

static void name_feeders(struct finder *finder, struct finding *finding, double weight) {
    const struct model *model = finder->model;
    bool has_bytes = model_sum(model, TRACE_CELL_ALLOCATED) > 0;
    g_auto(sample_groups) groups = groups_new();
    FOR_EACH_SAMPLE (sample, model, (struct lens){has_bytes ? MEASURE_ALLOCATED : MEASURE_CPU})
        if (has_bytes || sample_tier_kind(sample) == TRACE_TIER_GC)
            groups_add(&groups, line_to_blame(sample), NULL, sample);
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_GROUP (group, &groups) {
        double part = group->weight / groups.weight;
        if (method_is_native(frame_method(group->site)) || 100 * part < LEAST_FEEDER_PERCENT)
            continue;
        if (has_bytes)
            g_array_append_vals(finding->sites,
                                &(struct finding_site){group->site, 0, part * weight}, 1);
        else
            claim_group(finder, finding, group, 1);
        if (finding->sites->len > MOST_FEEDERS_NAMED)
            continue;
        line_describe(g_string_append(text, text->len > 0 ? "; "
                                            : has_bytes   ? "By their bytes, it is fed by "
                                                          : "Its samples were taken at "),
                      model, group->site);
        g_string_append_printf(text, " (%.0f%%%s%s)", 100 * part, group_detail(group) ? ", " : "",
                               group_detail(group) ? group_detail(group) : "");
    }
    append_sentence(finding->evidence, text->str);
    if (!has_bytes)
        append_sentence(finding->evidence,
                        "jitview --profile --allocations names the lines by their bytes");
}

static struct finding *describe(struct finder *finder, double collecting, double allocating) {
    const struct model *model = finder->model;
    bool is_collector = collecting >= allocating;
    struct finding *finding = general_finding_new(
        finder, is_collector ? TRACE_CAUSE_GC : TRACE_CAUSE_ALLOCATION,
        is_collector ? "collector" : "heavy allocation",
        "Allocate less at these lines: reuse an object, or make fewer or smaller ones.");
    if (!is_collector)
        prepend_sentence(finding->evidence,
                         "The program allocated %s, and %s of its CPU time has no samples, as time "
                         "in the VM's allocator has none.",
                         words_for_bytes(model_sum(model, TRACE_CELL_ALLOCATED)).text,
                         words_for_time(count_of_real(allocating)).text);
    else if (model->contents & HAS_SAMPLED_TIME)
        prepend_sentence(finding->evidence, "Collecting garbage took %s.",
                         words_for_time(count_of_real(collecting)).text);
    else
        prepend_sentence(finding->evidence, "Collecting garbage took %s samples.",
                         COUNTED(count_of_real(collecting)));
    finding->where = "the collector";
    return finding;
}

/* A cause of these kinds that is priced by its count claims no sample, but it is the same time. */
static double counted_by_causes(const struct finder *finder) {
    double time = 0;
    for (guint i = 0; i < finder->findings->len; i++) {
        const struct finding *other = finder->findings->pdata[i];
        if (other->kind == TRACE_CAUSE_GC || other->kind == TRACE_CAUSE_ALLOCATION)
            time += other->nanoseconds;
    }
    return time;
}

/* The collector's samples are its measure if the VM takes any, and otherwise its pauses are. */
void find_collector(struct finder *finder) {
    const struct model *model = finder->model;
    struct account account = account_of(model);
    bool has_times = model->contents & HAS_SAMPLED_TIME;
    double sampled = (double)kind_weight(model, TRACE_TIER_GC);
    double paused = has_times && sampled == 0 ? paused_time(model, &account) : 0;
    double allocating = has_times ? allocating_time(model, &account) : 0;
    double weight = sampled + fmax(paused, allocating);
    double whole = has_times ? run_time(model) : (double)whole_weight(model);
    if (weight < (has_times ? LEAST_NANOSECONDS : FEWEST_SAMPLES) ||
        100 * weight < LEAST_PERCENT * whole)
        return;
    struct finding *finding = describe(finder, sampled + paused, fmax(allocating - paused, 0));
    finding->least_percent = LEAST_UNCLAIMED_PERCENT;
    name_feeders(finder, finding, weight);
    FOR_EACH_SAMPLE (sample, model, CPU_LENS)
        if (sample_tier_kind(sample) == TRACE_TIER_GC)
            claim_sample(finder, finding, NO_SITE, sample, 1);
    /* Pauses that the unsampled time cannot hold are inside the samples of the code that they
     * interrupted, which other findings may claim too. */
    double unsampled = (double)account_own_unsampled(&account);
    finding->weight = fmax(fmin(weight - sampled, unsampled) - counted_by_causes(finder), 0);
    if (paused > unsampled && account.sampled > 0)
        claim_method(finder, finding, NULL, 0,
                     fmin((paused - unsampled) / (double)account.sampled, 1));
}
