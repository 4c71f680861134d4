/* Calls of methods that the VM lists as costly. Those of the kind `call` are findings at the user's
 * line above them. These, and those of the kind `repeat`, add their advice to work done again. */
#include "viewer/findings/claims.h"
#include "viewer/findings/loops.h"
#include "viewer/model/cause_facts.h"

enum { LEAST_PERCENT = 15, LEAST_NANOSECONDS = 30 * 1000 * 1000, LEAST_PERCENT_OF_REPEAT = 50 };

static bool is_costly(const struct cause *cause) {
    return cause->kind == TRACE_CAUSE_CALL && cause_is_curable(cause);
}

/* A call that finishes what a costly one put off, as the first use of a lazy object does. */
static bool is_deferred_work(const struct cause *cause) {
    return cause->kind == TRACE_CAUSE_CALL && !cause_is_curable(cause) &&
           cause->reach & TRACE_REACH_METHOD;
}

struct call {
    const struct cause *cause;
    const struct site *callee;
    const struct site *caller; /* directly above the callee */
    const struct site *own_line;
};

/* The outermost costly callee under one of the user's lines. The user's own code below a callee is
 * not that callee's cost, unless the cause reaches hooks. */
static struct call call_in(const struct cell *sample, struct callee_index *callees) {
    struct call call = {0};
    bool has_own_code_below = false;
    FOR_EACH_FRAME (frame, sample) {
        call.caller = call.cause && !call.caller ? frame.site : call.caller;
        if (site_is_own(frame.site) && call.cause) {
            call.own_line = frame.site;
            break;
        }
        has_own_code_below |= site_is_own(frame.site);
        const struct cause *cause = callee_cause(callees, frame.site->method);
        if (cause && (!has_own_code_below || cause->reach & TRACE_REACH_HOOKS))
            call = (struct call){cause, frame.site};
    }
    return call;
}

/* That of the method which makes the costly call, or of its caller. Objects that are kept may be in
 * use there too, so it counts only up to a multiple of the call's own time. */
static void claim_deferred_work(struct finder *finder, struct finding *finding,
                                const struct sample_group *calls) {
    enum { MOST_TIMES_THE_CALL = 3 };
    struct callee_index callees = callee_index_of(finder->model, is_deferred_work);
    const struct site *caller =
        frame_above(sample_frame(calls->heaviest, (struct lens){.folds_libraries = true})).site;
    g_auto(sample_groups) groups = groups_new();
    if (callees.causes->len > 0) {
        FOR_EACH_SAMPLE (sample, finder->model, CPU_LENS) {
            const struct site *line = call_in(sample, &callees).own_line;
            if (line &&
                (line->method == calls->site->method || (caller && line->method == caller->method)))
                groups_add(&groups, NULL, NULL, sample);
        }
    }
    FOR_EACH_GROUP (work, &groups)
        claim_group(finder, finding, work,
                    finding->cause->saving / 100.0 *
                        MIN(1, MOST_TIMES_THE_CALL * calls->weight / work->weight));
    callee_index_clear(&callees);
}

static void add_finding(struct finder *finder, const struct sample_group *group, struct call call) {
    const struct model *model = finder->model;
    const struct cause *cause = call.cause;
    struct finding *finding = finding_new(finder, TRACE_CAUSE_CALL, cause->name);
    finding->cause = cause;
    finding->advice = cause->advice;
    finding->is_at_most = cause->reach & TRACE_REACH_AT_MOST;
    finding->least_percent = LEAST_PERCENT * cause->saving / 100.0;
    /* A private callee, such as the one that does an import, means nothing to the user. */
    const char *callee = model_label(model, call.callee->method->name);
    g_autoptr(GString) where = g_string_new(NULL);
    if (*callee != '_')
        g_string_printf(where, "The time is under %s", callee);
    if (*callee != '_' && call.caller != call.own_line &&
        !method_is_native(frame_method(call.caller)))
        line_describe(g_string_append(where, ", called at "), model, call.caller);
    append_sentence(finding->evidence, where->str);
    append_sentence(finding->evidence, cause->explanation);
    claim_group(finder, finding, group, cause->saving / 100.0);
    if (cause->reach & TRACE_REACH_METHOD)
        claim_deferred_work(finder, finding, group);
}

/* A cause that promises a gain assumes that its callee runs many times, so it is dropped where the
 * source shows a single call. */
void find_costly_callees(struct finder *finder) {
    const struct model *model = finder->model;
    g_auto(callee_index) callees = callee_index_of(model, is_costly);
    g_auto(sample_groups) groups = groups_new();
    if (callees.causes->len > 0) {
        FOR_EACH_SAMPLE (sample, model, CPU_LENS) {
            struct call call = call_in(sample, &callees);
            if (call.own_line)
                groups_add(&groups, call.own_line, call.cause, sample);
        }
    }
    double least = model->contents & HAS_SAMPLED_TIME ? LEAST_NANOSECONDS : 0;
    FOR_EACH_GROUP (group, &groups) {
        struct call call = call_in(group->heaviest, &callees);
        if (group->weight < least || !call.cause)
            break;
        if (call.cause->reach & TRACE_REACH_AT_MOST || may_loop_by_itself(finder, group->site) ||
            !is_reached_once(finder, group->heaviest))
            add_finding(finder, group, call);
    }
}

static bool words_repeats(const struct cause *cause) {
    return is_costly(cause) || (cause->kind == TRACE_CAUSE_REPEAT && cause_is_curable(cause));
}

static void word_repeat(struct finder *finder, struct finding *finding,
                        struct callee_index *callees) {
    const struct method *method =
        g_array_index(finding->sites, struct finding_site, 0).site->method;
    g_auto(sample_groups) groups = groups_new();
    FOR_EACH_SAMPLE (sample, finder->model, CPU_LENS) {
        const struct cause *cause = NULL;
        FOR_EACH_FRAME (frame, sample) {
            const struct cause *here = callee_cause(callees, frame.site->method);
            cause = here ? here : cause;
            if (frame.site->method == method) {
                groups_add(&groups, NULL, cause, sample);
                break;
            }
        }
    }
    const struct sample_group *most = groups_at(&groups, 0);
    const struct cause *cause = most ? most->tag : NULL;
    if (!cause || cause == finding->cause ||
        100 * most->weight < LEAST_PERCENT_OF_REPEAT * groups.weight)
        return;
    GString *advice = g_string_new(finding->advice);
    append_sentence(advice, cause->advice);
    finding->advice = arena_take(finder->arena, advice);
    append_sentence(finding->evidence,
                    arena_printf(finder->arena, "Most of its time goes to this: %s", cause->name));
    append_sentence(finding->evidence, cause->explanation);
}

/* Each takes a pass over the samples, so those that are too light to be listed are left out. */
void word_repeated_work(struct finder *finder) {
    g_auto(callee_index) callees = callee_index_of(finder->model, words_repeats);
    struct finding **findings = (struct finding **)finder->findings->pdata;
    double repeated = 0;
    for (guint i = 0; i < finder->findings->len; i++)
        repeated += findings[i]->kind == TRACE_CAUSE_REPEAT ? findings[i]->weight : 0;
    for (guint i = 0; callees.causes->len > 0 && i < finder->findings->len; i++)
        if (findings[i]->kind == TRACE_CAUSE_REPEAT && findings[i]->sites->len > 0 &&
            100 * findings[i]->weight > findings[i]->least_percent * repeated)
            word_repeat(finder, findings[i], &callees);
}
