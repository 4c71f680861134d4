/* The compiler takes more time than its code saves: because the program keeps making new code, or
 * because the run is too short to pay for it. */
#include "viewer/findings/claims.h"
#include "viewer/findings/slow_tiers.h"

enum {
    LEAST_PERCENT = 25,
    LEAST_NANOSECONDS = 250 * 1000 * 1000,
    LONGEST_COMPILATION = 100 * 1000 * 1000, /* no one method takes so long to compile just once */

    /* What compiled code is taken to save, as a multiple of its own time. It is about four times as
     * fast as an interpreter, and about twice as fast as the code of a simpler compiler. */
    SAVED_OVER_INTERPRETER = 3,
    SAVED_OVER_COMPILER = 1,
};

/* The costliest compiler, or NULL, and how many took any time. */
static const struct tier *find_compiler(const struct model *model, int *count) {
    const struct tier *costliest = NULL;
    for (guint i = 0; i < model->tiers->len; i++) {
        const struct tier *tier = model->tiers->pdata[i];
        if (tier->kind != TRACE_TIER_COMPILER || tier->time.value == 0)
            continue;
        ++*count;
        costliest = costliest && costliest->time.value >= tier->time.value ? costliest : tier;
    }
    return costliest;
}

/* Code that keeps being thrown away, or refused, belongs to other rules. */
static bool could_be_generated(const struct method *method) {
    return method && !method_is_native(method) && method_falls(method) < MANY_FALLS &&
           code_totals_of(method).aborts == 0;
}

/* The user's line that runs the code, outside that code's own unit if there is one. */
static const struct site *line_that_runs(const struct cell *sample) {
    FOR_EACH_FRAME (frame, sample)
        if (site_is_own(frame.site) && frame.site->method->unit != sample->key.site->method->unit)
            return frame.site;
    return line_to_blame(sample);
}

/* Copies of one text are one method in a trace, so its compilations add up. */
static bool find_generated_code(struct finder *finder, const struct tier *compiler) {
    const struct model *model = finder->model;
    g_auto(sample_groups) methods = groups_new();
    g_auto(sample_groups) lines = groups_new();
    FOR_EACH_SAMPLE (sample, model, CPU_LENS)
        if (sample->key.tier == compiler && sample->key.site &&
            could_be_generated(sample->key.site->method))
            groups_add(&methods, NULL, sample->key.site->method, sample);
    FOR_EACH_GROUP (method, &methods)
        for (guint i = 0; method->weight >= LONGEST_COMPILATION && i < method->samples->len; i++)
            groups_add(&lines, line_that_runs(method->samples->pdata[i]), NULL,
                       method->samples->pdata[i]);
    if (2 * lines.weight < (double)compiler->time.value)
        return false;
    struct finding *finding = general_finding_new(
        finder, TRACE_CAUSE_JIT, "code generated again and again",
        "Compile the template or text once into a method or function, and call that each time.");
    const struct sample_group *worst = groups_at(&methods, 0);
    const struct method *method = worst->tag;
    prepend_sentence(finding->evidence,
                     "The compiler spent %s on %s, in %s. Each new copy of that code is compiled "
                     "afresh.",
                     words_for_time(count_of_real(worst->weight)).text,
                     model_label(model, method->name), method->unit);
    finding->is_at_most = false;
    FOR_EACH_GROUP (line, &lines)
        claim_group(finder, finding, line, 1);
    return true;
}

/* A VM whose compiler cannot be left out says so by a cause of this name with no advice. */
/* With its share of the time whose samples were lost, since a VM may lose most of them. */
static uint64_t time_in_compiled_code(const struct model *model) {
    double compiled = (double)kind_weight(model, TRACE_TIER_COMPILED);
    double running = compiled + (double)kind_weight(model, TRACE_TIER_INTERPRETED) +
                     (double)kind_weight(model, TRACE_TIER_NATIVE);
    double lost = (double)lost_weight(model, CPU_LENS);
    return count_of_real(compiled + (running > 0 ? lost * compiled / running : lost));
}

static void find_short_run(struct finder *finder, const struct tier *compiler, int compilers) {
    const struct model *model = finder->model;
    const struct cause *cause = cause_named(model, COMPILER_COST);
    uint64_t compiled = time_in_compiled_code(model);
    double saved =
        (double)compiled * (compilers > 1 ? SAVED_OVER_COMPILER : SAVED_OVER_INTERPRETER);
    if ((cause && !cause_is_curable(cause)) || (double)compiler->time.value <= saved)
        return;
    struct finding *finding = general_finding_new(
        finder, TRACE_CAUSE_JIT, COMPILER_COST,
        "Switch the JIT off for a run this short, or raise its thresholds for compiling.");
    prepend_sentence(finding->evidence,
                     "The %s took %s of CPU time, and all compiled code ran for about %s.",
                     strstr(compiler->name, "compiler") ? compiler->name : "compiler",
                     words_for_time(compiler->time.value).text, words_for_time(compiled).text);
    finding->where = "the VM's options";
    FOR_EACH_SAMPLE (sample, model, CPU_LENS)
        if (sample->key.tier == compiler)
            claim_sample(finder, finding, NO_SITE, sample, 1);
}

void find_compiler_cost(struct finder *finder) {
    int compilers = 0;
    const struct tier *compiler = find_compiler(finder->model, &compilers);
    if (compiler && compiler->time.value >= LEAST_NANOSECONDS &&
        100 * (double)compiler->time.value >= LEAST_PERCENT * run_time(finder->model) &&
        !find_generated_code(finder, compiler))
        find_short_run(finder, compiler, compilers);
}
