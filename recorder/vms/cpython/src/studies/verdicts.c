/* Callers of slow code are slow in the same way, so one fault gives verdicts all up the stack. Of
 * those that lie inside one another, one is reported: the innermost that has most of the time. */
#include "studies/verdicts.h"

#include "studies/callees.h"
#include "studies/heat.h"
#include "support.h"

#include <fnmatch.h>

/* Shares of the process's CPU time. Ordinary programs repeat a little work, and can afford to. */
#define LEAST_GROWTH_SHARE 0.10
#define LEAST_REPEAT_SHARE 0.20
#define LEAST_CALL_SHARE 0.10
#define LEAST_SCAN_SHARE 0.50
/* An inner verdict stands for an outer one if it has this much of its time. */
#define MOST_OF 0.6

enum { FEWEST_SAMPLES = 10, FEWEST_CALLS = 8 };

enum {
    AT_LINE = JITSTAT_REACH_LINE | JITSTAT_REACH_CALLEES,
    IN_METHOD = JITSTAT_REACH_METHOD | JITSTAT_REACH_CALLEES
};

#define GROWS(name, advice, ...)                                                                   \
    CAUSE(name, "So the whole grows as the square of its size.", advice,                           \
          .info.kind = JITSTAT_CAUSE_GROWTH, __VA_ARGS__)
#define CURED(name, advice) GROWS(name, advice, .info.reach = AT_LINE, .info.saving = 90)
#define KEEP_POSITION                                                                              \
    "Carry on from the last position, or work out all the positions once, in a dict or a list."
#define USE_INDEX "Put the items in a dict by what is searched for, once, and look each up there."
#define LESS_WORK "Keep what was worked out before, and handle only what is new."

/* An operation is written as the callee's name, or as the operator and the class that grows. */
/* clang-format off */
static const struct {
    const char *operations;
    struct cause_row row;
} cures[] = {
    {"@(in @(list|tuple|deque)|@(list|tuple|collections.deque).@(index|count|remove))",
        CURED("search of a growing list", "Keep the items in a set or a dict, beside the list if their order matters.")},
    {"@(list.pop|list.insert|del list)",
        CURED("front of a long list", "Use a `collections.deque`, with `popleft` and `appendleft`.")},
    {"+ @(str|bytes)",
        CURED("text that is copied to grow", "Gather the pieces in a list, and `join` them once at the end.")},
    {"@(+ @(list|tuple|dict|set|frozenset)|list|dict|set|tuple|@(list|dict|set).copy)",
        CURED("collection that is copied to grow", "Change it in place or, where the old one is still needed, keep only a link to it.")},
    {"slice *",
        CURED("the rest is copied", "Keep a position in it, and do not cut off what is left.")},
    {"@(numpy.@(append|concatenate|?stack)|append|?stack)",
        CURED("array that is copied to grow", "Gather the pieces in a list, and make the array once at the end.")},
    {"@(sorted|list.sort|min|max)",
        CURED("sorted again as it grows", "Keep it in order with `heapq` or `bisect`, or sort once at the end.")},
    {"concat",
        GROWS("DataFrame that is copied to grow", "Gather the pieces in a list, and call `concat` once after the loop.",
            .info.reach = AT_LINE | JITSTAT_REACH_AT_MOST)},
    {"deepcopy",
        GROWS("deepcopy of what grows", "Copy only the part that will change, or change it in place.",
            .info.reach = AT_LINE | JITSTAT_REACH_AT_MOST)},
    {"*", GROWS("line whose work grows", LESS_WORK, .info.reach = AT_LINE | JITSTAT_REACH_AT_MOST)},
};

static const struct cause_row
    growing_loop = GROWS("loop whose work grows",
        "Look the item up in a set or a dict, or keep what was worked out before.",
        .info.reach = AT_LINE | JITSTAT_REACH_AT_MOST),
    line_from_start = CURED("search from the start", KEEP_POSITION),
    function_from_start = GROWS("search from the start", KEEP_POSITION,
        .info.reach = IN_METHOD, .info.saving = 90),
    line_searches = CURED("search of a long list", USE_INDEX),
    function_searches = GROWS("search of a long list", USE_INDEX,
        .info.reach = IN_METHOD, .info.saving = 90),
    growing_function = GROWS("function whose work grows", LESS_WORK,
        .info.reach = IN_METHOD | JITSTAT_REACH_AT_MOST),
    scanning_line = CAUSE("scan of a long collection",
        "Little of it can change from one time to the next.",
        "Keep the answer up to date as it changes: in a heap for the least or greatest item, or in a list beside it for any item.",
        .info.kind = JITSTAT_CAUSE_GROWTH, .info.reach = AT_LINE | JITSTAT_REACH_AT_MOST),
    repeated_function = CAUSE("function called again",
        "The arguments and the result were equal each time.",
        "If it has no side effect, and its result is not changed later, cache it or call it once.",
        .info.kind = JITSTAT_CAUSE_REPEAT, .info.reach = IN_METHOD, .info.saving = 95),
    repeated_call = CAUSE("call made again",
        "The arguments and the result were equal each time.",
        "If it has no side effect, and its result is not changed later, make the call once and keep the result.",
        .info.kind = JITSTAT_CAUSE_REPEAT, .info.reach = AT_LINE, .info.saving = 95);
/* clang-format on */

enum fault { NO_FAULT, GROWTH, REPEATS, COSTLY_CALLS };

struct verdict {
    enum fault fault;
    double share; /* of all the CPU time, that a cure could save */
    struct growth_verdict growth;
};

static bool goes_through_its_input(const struct study *study) {
    return study->subject == OPERATION &&
           fnmatch("@(min|max|sorted|list|tuple|Counter.most_common|nsmallest|nlargest)",
                   study->name, FNM_EXTMATCH) == 0;
}

static struct verdict judge(const struct study *study) {
    struct verdict verdict = {0};
    if (!study || study->samples < FEWEST_SAMPLES)
        return verdict;
    double share = (double)study->heat.nanoseconds / (double)heat_nanoseconds();
    double repeated = share * repeats_saving(&study->repeats);
    if (growth_judge(&study->growth, study_is_addition(study), &verdict.growth) &&
        share >= LEAST_GROWTH_SHARE)
        return (struct verdict){GROWTH, share, verdict.growth};
    if (study->callee && study->callee->traits & IF_FREQUENT && study->runs >= FEWEST_CALLS &&
        share >= LEAST_CALL_SHARE)
        return (struct verdict){COSTLY_CALLS, share};
    if (repeated >= (study->callee ? LEAST_CALL_SHARE : LEAST_REPEAT_SHARE))
        return (struct verdict){REPEATS, repeated};
    if (share >= LEAST_SCAN_SHARE && goes_through_its_input(study) &&
        growth_judge_scan(&study->growth, share, &verdict.growth))
        return (struct verdict){GROWTH, share, verdict.growth};
    return (struct verdict){0};
}

static bool lies_inside(size_t inner, size_t outer) {
    uint32_t together = studies[outer]->inside[inner];
    return together > studies[inner]->inside[outer] &&
           2 * together >= Py_MIN(studies[inner]->samples, studies[outer]->samples);
}

/* Where the user hands a library the same or ever longer data, it is the user's line to change. */
static bool is_users_fault(const struct study *study, const struct verdict *verdict) {
    return study->owner == USER_CODE && study->subject == OPERATION &&
           (verdict->fault != GROWTH || study->callee || verdict->growth.what->depth == 0);
}

static bool inner_one_stands(size_t inner, size_t outer, const struct verdict *verdicts) {
    if (studies[inner]->owner != USER_CODE && is_users_fault(studies[outer], &verdicts[outer]))
        return false;
    return verdicts[inner].share >= MOST_OF * verdicts[outer].share;
}

static bool yields_to(size_t slot, size_t other, const struct verdict *verdicts) {
    bool is_inner = lies_inside(slot, other);
    if (!is_inner && !lies_inside(other, slot))
        return false;
    if (studies[other]->reported.index != 0)
        return true;
    return verdicts[other].fault != NO_FAULT &&
           (is_inner ? !inner_one_stands(slot, other, verdicts)
                     : inner_one_stands(other, slot, verdicts));
}

static const struct cause_row *cure_for(const struct study *study,
                                        const struct growth_verdict *growth) {
    const struct length *what = growth->what;
    if (growth->is_level)
        return &scanning_line;
    if (what->is_found)
        return study->subject == OPERATION ? &line_searches : &function_searches;
    if (what->is_result)
        return study->subject == OPERATION ? &line_from_start : &function_from_start;
    if (study->subject != OPERATION)
        return study->subject == INNER_LOOP ? &growing_loop : &growing_function;
    char operation[128];
    const char *operator= !what->is_input ? "slice"
    : study->opcode == CONTAINS_OP        ? "in"
    : study->opcode == DELETE_SUBSCR      ? "del"
    : study->opcode == COMPARE_OP         ? "=="
    : study->takes_slice                  ? "slice"
                                          : "+";
    if (*study->name)
        snprintf(operation, sizeof operation, "%s",
                 what->depth == 0 || study->callee ? study->name : "");
    else
        snprintf(operation, sizeof operation, "%s %s", operator, what->class);
    size_t row = 0;
    while (fnmatch(cures[row].operations, operation, FNM_EXTMATCH) != 0)
        row++;
    return &cures[row].row;
}

static void describe_growth(char *text, size_t size, const struct study *study,
                            const struct growth_verdict *growth) {
    static const char *const runs[] = {"a call", "this line", "the loop"};
    const struct length *what = growth->what;
    const char *quote = strchr(what->path, ' ') ? "" : "`";
    const char *unit = what->is_found ? "item" : what->is_position ? "the value" : "a length of";
    char before[96] = "";
    if (growth->low.length > 0)
        snprintf(before, sizeof before, "%s at %s %.0f but ",
                 format_duration(growth->low.nanoseconds).text, unit, growth->low.length);
    snprintf(text, size, "%s%s%s (%s) %s, and %s takes %s%s at %s %.0f", quote, what->path, quote,
             what->class,
             what->is_found     ? "is searched from its start each time"
             : growth->is_level ? "is gone through whole each time"
             : growth->shrinks  ? "keeps shrinking"
                                : "keeps growing",
             runs[study->subject], before, format_duration(growth->high.nanoseconds).text, unit,
             growth->high.length);
}

/* A loop's time is on all its lines, so each gets the miss. */
static void blame_rest_of_loop(const struct study *study, jitstat_miss_info info) {
    enum { MOST_LINES = 64 };
    info.origin = info.site;
    for (uint32_t line = study->line + 1;
         line <= Py_MIN(study->last_line, study->line + MOST_LINES); line++) {
        info.site = jitstat_define_line(study->identity->handle, line);
        jitstat_add_misses(jitstat_define_miss_as(&info), 1);
    }
}

static void define_miss(struct study *study, const struct verdict *verdict) {
    char detail[400];
    char group[160];
    const struct cause_row *row =
        study->subject == WHOLE_FUNCTION ? &repeated_function : &repeated_call;
    if (verdict->fault == GROWTH) {
        row = cure_for(study, &verdict->growth);
        describe_growth(detail, sizeof detail, study, &verdict->growth);
    } else if (verdict->fault == REPEATS) {
        snprintf(detail, sizeof detail, "`%s(%s)` does the same work again, %s each time",
                 study->name, study->shape,
                 format_duration((double)study->repeats.repeated_nanoseconds /
                                 (double)study->repeats.repeated)
                     .text);
    } else {
        snprintf(detail, sizeof detail, "`%s` is called again and again", study->name);
    }
    snprintf(group, sizeof group, "%" PRIx64 ":%u", study->identity->key, study->line);
    jitstat_miss_info info = {
        .site = jitstat_define_line(study->identity->handle,
                                    verdict->fault == GROWTH ? study->hot_line : study->line),
        .cause = study->callee && verdict->fault != GROWTH ? callees_cause(study->callee)
                                                           : jitstat_define_cause_as(&row->info),
        .detail = detail,
        .group = group};
    study->reported = jitstat_define_miss_as(&info);
    study->is_reported_as_repeat = verdict->fault == REPEATS;
    if (study->subject == INNER_LOOP)
        blame_rest_of_loop(study, info);
}

static void add_counts(struct study *study) {
    uint64_t count = study->is_reported_as_repeat ? study->repeats.repeated : study->runs;
    uint64_t trials = study->is_reported_as_repeat ? study->repeats.calls : 0;
    jitstat_add_misses(study->reported, count - study->reported_count);
    if (trials > 0)
        jitstat_add_trials(study->reported, trials - study->reported_trials);
    study->reported_count = count;
    study->reported_trials = trials;
}

void verdicts_report(void) {
    struct verdict verdicts[MOST_STUDIES];
    for (size_t slot = 0; slot < MOST_STUDIES; slot++)
        verdicts[slot] = judge(studies[slot]);
    bool stands[MOST_STUDIES];
    for (size_t slot = 0; slot < MOST_STUDIES; slot++) {
        stands[slot] = verdicts[slot].fault != NO_FAULT && studies[slot]->reported.index == 0;
        for (size_t other = 0; stands[slot] && other < MOST_STUDIES; other++)
            stands[slot] = !studies[other] || other == slot || !yields_to(slot, other, verdicts);
    }
    for (size_t slot = 0; slot < MOST_STUDIES; slot++) {
        if (stands[slot])
            define_miss(studies[slot], &verdicts[slot]);
        if (studies[slot] && studies[slot]->reported.index != 0)
            add_counts(studies[slot]);
    }
}
