/* A function whose time grows faster than the input does, in a trace of --scale. */
#include "viewer/compare/growth.h"

#include <math.h>

#include "viewer/findings/claims.h"

static const char per_call_advice[] =
    "Each call costs more as the input grows. Look on this line for a search, copy or rebuild of "
    "something that keeps growing, and keep an index or a running result instead.";
static const char loop_advice[] =
    "A loop here does more than linear work. Look on this line for an inner search, copy or "
    "rebuild of something that keeps growing, and keep an index or a running result instead.";

static const struct site *callee_of(const struct cell *sample, struct stack caller) {
    FOR_EACH_FRAME (frame, sample)
        if (frame.index + 1 == caller.index && frame.site->method)
            return frame.site;
    return NULL;
}

/* Claims its samples in the largest run, and finds the line. Returns the callee that holds most of
 * the time, if there is one. */
static const struct method *claim(struct finder *finder, struct finding *finding,
                                  const struct growth *growth,
                                  const struct method_growth *culprit) {
    g_auto(sample_groups) lines = groups_new();
    g_auto(sample_groups) callees = groups_new();
    uint64_t weight = 0;
    FOR_EACH_SAMPLE (sample, finder->model, CPU_LENS) {
        struct stack frame = growth_blame(growth, sample);
        if (!frame.site || frame.site->method != culprit->method)
            continue;
        claim_sample(finder, finding, NO_SITE, sample, 1);
        weight += sample->tally.value;
        if (frame.site->line > 0)
            groups_add(&lines, frame.site, NULL, sample);
        if (callee_of(sample, frame))
            groups_add(&callees, NULL, callee_of(sample, frame)->method, sample);
    }
    const struct sample_group *line = groups_at(&lines, 0);
    const struct sample_group *callee = groups_at(&callees, 0);
    finding->site = line ? line->site : NULL;
    return callee && 2 * callee->weight > (double)weight ? callee->tag : NULL;
}

static void append_power(GString *out, double exponent) {
    if (fabs(exponent - 1) < 0.05)
        g_string_append(out, "N");
    else
        g_string_append_printf(out, "N^%.2g", round(10 * exponent) / 10);
}

static void describe_times(GString *out, const struct growth *growth, const struct series *series) {
    unsigned last = growth->size_count - 1;
    if (series->time[last] == 0)
        return;
    g_string_append_printf(
        out, " It took %s at %s and %s at %s, and would take about %s at ten times that size.",
        series->samples[0] > 0 ? words_for_time(series->time[0]).text : "less than a sample",
        growth->sizes[0].text, words_for_time(series->time[last]).text, growth->sizes[last].text,
        words_for_time(count_of_real((double)series->time[last] * pow(10, series->exponent))).text);
}

/* A VM that watches operands may know which one grows there, and its cure. */
static void add_what_the_vm_saw(const struct finder *finder, struct finding *finding) {
    for (guint i = 0; i < finder->findings->len; i++) {
        struct finding *other = finder->findings->pdata[i];
        if (other->kind != TRACE_CAUSE_GROWTH || !other->cause || other == finding ||
            other->sites->len == 0 ||
            g_array_index(other->sites, struct finding_site, 0).site->method != finding->method)
            continue;
        append_sentence(finding->evidence, other->evidence->str);
        finding->advice = other->advice ? other->advice : finding->advice;
        return;
    }
}

static void add_finding(struct finder *finder, const struct growth *growth,
                        const struct method_growth *culprit) {
    bool is_loop = culprit->calls_exponent < 0.5;
    struct finding *finding = general_finding_new(finder, TRACE_CAUSE_GROWTH, "work that grows",
                                                  is_loop ? loop_advice : per_call_advice);
    finding->method = culprit->method;
    finding->standing = STANDING_UNBOUNDED;
    finding->is_certain = true;
    const struct method_growth *callee =
        g_hash_table_lookup(growth->by_method, claim(finder, finding, growth, culprit));
    GString *out = finding->evidence;
    g_string_printf(out, "The time in `%s` grows as about ",
                    model_label(finder->model, culprit->method->name));
    append_power(out, culprit->blamed.exponent);
    if (culprit->calls_exponent >= 0.05)
        append_power(g_string_append(out, " while its calls grow as "), culprit->calls_exponent);
    else if (!isnan(culprit->calls_exponent))
        g_string_append(out, " while its calls do not grow");
    g_string_append_c(out, '.');
    describe_times(out, growth, &culprit->blamed);
    if (callee)
        g_string_append_printf(out, " Most of that is in `%s`",
                               model_label(finder->model, callee->method->name));
    if (callee && callee->calls_exponent >= 0.05)
        append_power(g_string_append(out, ", whose calls grow as "), callee->calls_exponent);
    g_string_append(out, callee ? "." : "");
    add_what_the_vm_saw(finder, finding);
}

void find_growth(struct finder *finder) {
    struct growth *growth = growth_new(finder->model);
    for (guint i = 0; i < growth->methods->len; i++)
        if (((const struct method_growth *)growth->methods->pdata[i])->is_at_fault)
            add_finding(finder, growth, growth->methods->pdata[i]);
    growth_free(growth);
}
