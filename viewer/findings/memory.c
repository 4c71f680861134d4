/* Lines whose memory grows for as long as the program works, and lines that make its peak. A cache
 * that fills and then stays level is neither. */
#include <math.h>

#include "viewer/findings/claims.h"
#include "viewer/findings/loops.h"
#include "viewer/model/cause_facts.h"
#include "viewer/model/live.h"

enum {
    MEBIBYTE = 1024 * 1024,
    LEAST_GROWTH = 2 * MEBIBYTE,
    LEAST_GROWING_NANOSECONDS = 500 * 1000 * 1000,
    LEAST_PERCENT_A_QUARTER = 12, /* of the growth, in each quarter of the work that it lasts for */
    LEAST_PERCENT_OF_WORK = 50,   /* that the growth lasts for */
    MOST_PERCENT_AFTERWARDS = 10, /* of the work, once it has stopped growing */
    FEWEST_FLUSHES = 2,           /* with one, growth cannot be told from a single step */
    LEAST_PEAK = 8 * MEBIBYTE,
    LEAST_PERCENT_OF_PEAK = 25
};

static struct sample_groups live_by_line(const struct model *model) {
    struct sample_groups groups = groups_new();
    FOR_EACH_CELL (cell, model, TRACE_CELL_LIVE)
        if (line_to_blame(cell))
            groups_add_weighed(&groups, line_to_blame(cell), NULL, cell,
                               (double)cell->balance->rises.value);
    return groups;
}

/* The group's bytes at each of the moments, as struct point. */
static GArray *levels_of(const struct model *model, const struct sample_group *group,
                         const GArray *moments) {
    GArray *sums = g_array_copy((GArray *)moments);
    struct point *points = (struct point *)(void *)sums->data;
    for (guint i = 0; i < sums->len; i++)
        points[i].value = 0;
    /* Summing the changes first takes time in proportion to them, and not to cells times moments.
     */
    for (guint i = 0; i < group->samples->len; i++) {
        const struct cell *cell = group->samples->pdata[i];
        g_autoptr(GArray) levels = live_levels(model, cell->balance);
        const struct point *level = (const struct point *)(void *)levels->data;
        points[0].value += level[0].value;
        for (guint j = 1; j < levels->len; j++)
            points[live_index_at(sums, level[j].time)].value += level[j].value - level[j - 1].value;
    }
    for (guint i = 1; i < sums->len; i++)
        points[i].value += points[i - 1].value;
    return sums;
}

/* A server grows only while it is busy, so progress is measured by all the bytes that were
 * allocated up to each moment, and not by the clock. */
static GArray *work_done(const struct model *model) {
    struct balance work = {.rises = model->all_allocated.value > 0 ? model->all_allocated
                                                                   : model->all_live.rises};
    work.value = (int64_t)work.rises.value;
    return live_levels(model, &work);
}

/* The bytes that were live once so much work was done. A flush may cover much work, so this is
 * worked out between the flushes on either side. */
static double level_after(const GArray *levels, const GArray *work, double amount) {
    guint index = 1;
    while (index + 1 < work->len && (double)g_array_index(work, struct point, index).value < amount)
        index++;
    struct point from = g_array_index(work, struct point, index - 1);
    struct point to = g_array_index(work, struct point, index);
    double part = (amount - (double)from.value) / fmax((double)(to.value - from.value), 1);
    return (1 - part) * (double)live_level_at(levels, from.time) +
           part * (double)live_level_at(levels, to.time);
}

struct growth {
    struct window when;
    uint64_t bytes; /* 0 unless it grew steadily until the work ended */
};

static struct growth growth_of(const GArray *levels, const GArray *work) {
    struct point first = g_array_index(levels, struct point, 0);
    struct point peak = live_peak(levels);
    guint start = 0;
    while (start + 1 < levels->len &&
           g_array_index(levels, struct point, start).value <= first.value)
        start++;
    /* What a line allocates at first may be a table that is set up once, so it is left out. */
    first = g_array_index(levels, struct point, start);
    double all = (double)live_level_at(work, UINT64_MAX);
    double before = (double)live_level_at(work, first.time);
    double during = (double)live_level_at(work, peak.time) - before;
    if (peak.value < first.value + LEAST_GROWTH ||
        peak.time < first.time + LEAST_GROWING_NANOSECONDS ||
        live_index_at(levels, peak.time) < start + FEWEST_FLUSHES ||
        100 * (all - before - during) > MOST_PERCENT_AFTERWARDS * (all - before))
        return (struct growth){0};
    struct growth growth = {{first.time, peak.time}, peak.value - first.value};
    double level = (double)first.value;
    for (int quarter = 1; quarter <= 4; quarter++) {
        double next = level_after(levels, work, before + during * quarter / 4);
        if (100 * (next - level) < LEAST_PERCENT_A_QUARTER * (double)growth.bytes)
            return (struct growth){0};
        level = next;
    }
    return growth;
}

/* Growth counts if it lasts for much of the run, by its work or by the clock. */
static bool lasts_long(const struct model *model, struct window when, const GArray *work) {
    struct window extent = model_extent(model);
    double during = (double)(live_level_at(work, when.to) - live_level_at(work, when.from));
    return 100 * fmax(during / (double)live_level_at(work, UINT64_MAX),
                      (double)(when.to - when.from) / (double)(extent.to - extent.from)) >=
           LEAST_PERCENT_OF_WORK;
}

/* What a run has not freed when it ends stays in `live`, so merged runs that follow one another
 * look like growth. The kernel's peak, which is that of the largest process, tells the two apart:
 * no more can have been live than fits in the processes that ran all through `when`. */
static bool was_resident(const struct model *model, uint64_t bytes, struct window when) {
    bool any_ended = false;
    double room = 0;
    double peak = (double)model_sum(model, TRACE_CELL_PEAK_MEMORY);
    for (guint i = 0; i < model->processes->len; i++) {
        const struct process *process = model->processes->pdata[i];
        room += process->start <= when.from && process->end >= when.to ? peak : 0;
        any_ended |= process->end > model->window.from && process->end < when.to;
    }
    return !any_ended || (double)bytes <= fmax(room, peak);
}

static struct finding *memory_finding(struct finder *finder, const struct sample_group *group,
                                      const char *what, const char *advice, uint64_t bytes,
                                      uint64_t whole) {
    struct finding *finding = general_finding_new(finder, TRACE_CAUSE_ALLOCATION, what, advice);
    g_array_append_vals(finding->sites, &(struct finding_site){group->site}, 1);
    finding->bytes = bytes;
    finding->share = 100 * (double)bytes / (double)MAX(whole, bytes);
    finding->is_at_most = false;
    return finding;
}

static const char *of_type(struct finder *finder, const struct sample_group *group) {
    return group_detail(group) ? arena_printf(finder->arena, ", mostly %s,", group_detail(group))
                               : "";
}

/* A comprehension that runs once grows until it is complete, which is a peak and no leak. */
static bool builds_one_collection(struct finder *finder, const struct sample_group *group) {
    return site_is_own(group->site) && is_comprehension(finder, group->site) &&
           is_reached_once(finder, group->heaviest);
}

void find_memory_growth(struct finder *finder) {
    const struct model *model = finder->model;
    g_auto(sample_groups) groups = live_by_line(model);
    g_autoptr(GArray) all = live_levels(model, &model->all_live);
    g_autoptr(GArray) work = work_done(model);
    FOR_EACH_GROUP (group, &groups) {
        if (group->weight < LEAST_GROWTH)
            break;
        g_autoptr(GArray) levels = levels_of(model, group, all);
        struct growth growth = growth_of(levels, work);
        uint64_t quarter = (growth.when.to - growth.when.from) / 4;
        struct window middle = {growth.when.from + quarter, growth.when.to - quarter};
        if (growth.bytes == 0 || !lasts_long(model, growth.when, work) ||
            !was_resident(model, growth.bytes, middle) || builds_one_collection(finder, group))
            continue;
        struct finding *finding = memory_finding(
            finder, group, "growing memory",
            "Find what keeps these objects, and drop each when it is done with, or put a bound on "
            "how many are kept.",
            growth.bytes, live_peak(all).value);
        double seconds = (double)(growth.when.to - growth.when.from) / 1e9;
        prepend_sentence(finding->evidence,
                         "What is allocated here%s stays alive. It grew by %s a second from %s to "
                         "%s, and never levelled off.",
                         of_type(finder, group),
                         words_for_bytes(count_of_real((double)growth.bytes / seconds)).text,
                         words_for_time(growth.when.from).text,
                         words_for_time(growth.when.to).text);
        finding->standing = STANDING_UNBOUNDED;
    }
}

static bool is_of_a_call(const struct cause *cause) {
    return cause->kind == TRACE_CAUSE_CALL;
}

static bool is_under_a_costly_callee(const struct model *model, const struct cell *sample) {
    g_auto(callee_index) callees = callee_index_of(model, is_of_a_call);
    FOR_EACH_FRAME (frame, sample)
        if (site_is_own(frame.site) || callee_cause(&callees, frame.site->method))
            return !site_is_own(frame.site);
    return false;
}

/* A cache is filled by many calls and then stays. A peak is soon freed, or made by one call. What
 * stays after a costly callee, such as the modules of an import, cannot be taken in pieces. */
static bool is_peak(struct finder *finder, const struct sample_group *group, const GArray *levels) {
    const struct point *points = (const struct point *)(void *)levels->data;
    struct window extent = model_extent(finder->model);
    uint64_t most = live_peak(levels).value;
    uint64_t near_most = 0;
    for (guint i = 1; i < levels->len; i++)
        if (points[i].value >= most / 10 * 9)
            near_most += (i + 1 < levels->len ? points[i + 1].time : extent.to) - points[i].time;
    return (points[levels->len - 1].value <= most / 2 &&
            near_most < (extent.to - extent.from) / 2) ||
           (is_reached_once(finder, group->heaviest) &&
            !is_under_a_costly_callee(finder->model, group->heaviest));
}

static bool is_growing(const struct finder *finder, const struct sample_group *group) {
    for (guint i = 0; i < finder->findings->len; i++) {
        const struct finding *finding = finder->findings->pdata[i];
        if (finding->standing == STANDING_UNBOUNDED && finding->bytes > 0 &&
            g_array_index(finding->sites, struct finding_site, 0).site == group->site)
            return true;
    }
    return false;
}

void find_memory_peak(struct finder *finder) {
    const struct model *model = finder->model;
    g_auto(sample_groups) groups = live_by_line(model);
    g_autoptr(GArray) all = live_levels(model, &model->all_live);
    struct point peak = live_peak(all);
    uint64_t whole = MAX(peak.value, model_sum(model, TRACE_CELL_PEAK_MEMORY));
    double least = fmax(LEAST_PEAK, LEAST_PERCENT_OF_PEAK * (double)whole / 100);
    FOR_EACH_GROUP (group, &groups) {
        if (group->weight < least)
            break;
        g_autoptr(GArray) levels = levels_of(model, group, all);
        uint64_t bytes = live_level_at(levels, peak.time);
        if ((double)bytes < least || !is_peak(finder, group, levels) || is_growing(finder, group) ||
            !was_resident(model, bytes, (struct window){peak.time, peak.time}))
            continue;
        struct finding *finding = memory_finding(
            finder, group, "peak memory",
            "If it need not all be there at once, take it a piece at a time: read by lines or "
            "blocks, or use a generator in place of a list.",
            bytes, whole);
        prepend_sentence(finding->evidence,
                         "At the peak, at %s, what was allocated here%s held %s of %s.",
                         words_for_time(peak.time).text, of_type(finder, group),
                         words_for_bytes(bytes).text, words_for_bytes(whole).text);
    }
}
