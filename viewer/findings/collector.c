/* Managing memory takes much of the run. Each line is blamed for it by the bytes that it allocates
 * or, where those were not sampled, by the collections that began there. */
#include <math.h>

#include "viewer/findings/sample_groups.h"
#include "viewer/model/account.h"
#include "viewer/model/pause_log.h"

enum {
    LEAST_PERCENT = 15,
    LEAST_NANOSECONDS = 50 * 1000 * 1000,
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

/* Samples of the collector are the measure if the VM takes any. Pauses are by the clock, so on a
 * busy machine they are scaled down to the part of the run that the program had a core. */
static double collecting_time(const struct model *model, const struct account *account) {
    if (kind_weight(model, TRACE_TIER_GC) > 0 && model->contents & HAS_SAMPLED_TIME)
        return (double)kind_weight(model, TRACE_TIER_GC);
    struct paused paused = {0};
    pauses_visit(model, add_pause, &paused);
    return (double)paused.time * fmin(run_time(model) / (double)MAX(account->elapsed, 1), 1);
}

/* A VM cannot sample a thread that is inside its allocator. So where the program allocates very
 * fast, the CPU time that has no samples is at stake too. */
static double allocating_time(const struct model *model, const struct account *account) {
    uint64_t cpu = account_own_cpu(account);
    return model_sum(model, TRACE_CELL_ALLOCATED) >= HEAVY_BYTES_A_NANOSECOND * cpu
               ? (double)(cpu - account->sampled)
               : 0;
}

static void name_feeders(struct finder *finder, struct finding *finding, double time) {
    const struct model *model = finder->model;
    bool has_bytes = model_sum(model, TRACE_CELL_ALLOCATED) > 0;
    g_auto(sample_groups) groups = groups_new();
    FOR_EACH_SAMPLE (sample, model, (struct lens){has_bytes ? MEASURE_ALLOCATED : MEASURE_CPU})
        if (has_bytes || sample_tier_kind(sample) == TRACE_TIER_GC)
            groups_add(&groups, line_to_blame(sample), NULL, sample);
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_GROUP (group, &groups) {
        double part = group->weight / groups.weight;
        if (!group->site || !group->site->method || 100 * part < LEAST_FEEDER_PERCENT)
            continue;
        g_array_append_vals(finding->sites, &(struct finding_site){group->site, 0, part * time}, 1);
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

void find_collector(struct finder *finder) {
    const struct model *model = finder->model;
    struct account account = account_of(model);
    if (!(model->contents & (HAS_SAMPLED_TIME | HAS_ALLOCATED)))
        return;
    double collecting = collecting_time(model, &account);
    double allocating = allocating_time(model, &account);
    double time = kind_weight(model, TRACE_TIER_GC) > 0 ? collecting + allocating
                                                        : fmax(collecting, allocating);
    if (time < LEAST_NANOSECONDS || 100 * time < LEAST_PERCENT * run_time(model))
        return;
    bool is_collector = 2 * collecting >= time;
    struct finding *finding = general_finding_new(
        finder, is_collector ? TRACE_CAUSE_GC : TRACE_CAUSE_ALLOCATION,
        is_collector ? "collector" : "heavy allocation",
        "Allocate less at these lines: reuse an object, or make fewer or smaller ones.");
    if (is_collector)
        prepend_sentence(finding->evidence, "Collecting garbage took %s.",
                         words_for_time(count_of_real(collecting)).text);
    else
        prepend_sentence(finding->evidence,
                         "The program allocated %s, and %s of its CPU time has no samples, as time "
                         "in the VM's allocator has none.",
                         words_for_bytes(model_sum(model, TRACE_CELL_ALLOCATED)).text,
                         words_for_time(count_of_real(allocating)).text);
    finding->where = "the collector";
    finding->nanoseconds = time;
    name_feeders(finder, finding, time);
}
