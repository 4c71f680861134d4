/* A loop over a collection that waits in each turn, where the waits might overlap. Whether they are
 * independent cannot be seen, so the advice is conditional. */
#include "viewer/findings/awaited.h"
#include "viewer/findings/claims.h"
#include "viewer/findings/loops.h"
#include "viewer/model/account.h"

/* A loop that is further than this from the wait, in the user's lines, is about other work. */
enum { LEAST_PERCENT = 25, MOST_OWN_LINES = 3 };

/* A library may wait in a thread of its own and join that, as Ruby's Open3 does. The thread might
 * as well be computing, so a join counts only if the whole run mostly waits. */
static bool may_overlap(const struct cell *wait, struct callee_index *joins, bool mostly_waits) {
    enum trace_tier_kind kind = sample_tier_kind(wait);
    return kind == TRACE_TIER_IO || kind == TRACE_TIER_AWAIT || kind == TRACE_TIER_CHILD ||
           kind == TRACE_TIER_SLEEP ||
           (kind == TRACE_TIER_LOCK && mostly_waits && is_for_other_work(wait, joins));
}

static bool is_sleep(const struct cell *wait) {
    const struct site *callee = NULL;
    FOR_EACH_FRAME (frame, wait) {
        if (site_is_own(frame.site))
            break;
        callee = frame.site;
    }
    return sample_tier_kind(wait) == TRACE_TIER_SLEEP ||
           g_str_has_suffix(frame_method(callee)->name, "sleep");
}

/* A forked child keeps its parent's frames. A loop above the fork only starts such children, which
 * then wait side by side. A library's fork is known by the name of its function or its file. */
static bool may_have_forked(struct finder *finder, const struct site *site) {
    const struct method *method = frame_method(site);
    return site_is_own(site)
               ? follows_a_fork(finder, site)
               : g_str_has_suffix(method->name, "fork") || strstr(method->unit, "fork.");
}

/* A loop with a sleep in its own body is keeping a pace, and is left alone. */
static const struct site *loop_above(struct finder *finder, const struct cell *wait,
                                     struct callee_index *joins) {
    const struct site *callee = NULL, *own = NULL;
    int own_lines = 0;
    FOR_EACH_FRAME (frame, wait) {
        if (may_have_forked(finder, frame.site))
            break;
        if (site_is_own(frame.site)) {
            own_lines += !own || own->line != frame.site->line ||
                         own->method->unit != frame.site->method->unit;
            own = frame.site;
            if (own_lines > MOST_OWN_LINES || (callee && callee_cause(joins, callee->method)) ||
                only_reads_its_item(finder, frame.site))
                break;
            if (calls_once_for_each_item(finder, frame.site, callee))
                return is_sleep(wait) &&
                               is_written_inside(finder, sample_own_site(wait), frame.site)
                           ? NULL
                           : frame.site;
        }
        callee = frame.site;
    }
    return NULL;
}

void find_serial_waits(struct finder *finder) {
    /* Reading source is slow, so a sample too light to matter is passed over. */
    enum { LEAST_PART = 2000 };
    const struct model *model = finder->model;
    g_auto(callee_index) joins = callee_index_of(model, awaits_other_work);
    g_auto(sample_groups) groups = groups_new();
    uint64_t least = lens_weight(model, BUSY_LENS) / LEAST_PART;
    struct account account = account_of(model);
    bool mostly_waits = account_mostly_waits(&account);
    FOR_EACH_SAMPLE (wait, model, BUSY_LENS) {
        const struct site *loop =
            wait->tally.value >= least && may_overlap(wait, &joins, mostly_waits)
                ? loop_above(finder, wait, &joins)
                : NULL;
        if (loop)
            groups_add(&groups, loop, NULL, wait);
    }
    FOR_EACH_GROUP (group, &groups) {
        if (group->weight < LEAST_WAIT_NANOSECONDS)
            break;
        struct finding *finding = general_finding_new(
            finder, TRACE_CAUSE_WAIT, "waits in a loop",
            "If the turns do not depend on one another, start them together, or ask for all in one "
            "request.");
        g_autoptr(GString) where = g_string_new(NULL);
        line_describe(where, model, sample_own_site(group->heaviest));
        prepend_sentence(finding->evidence, "This loop waits for %s in all (%s), mostly at %s.",
                         words_for_time(count_of_real(group->weight)).text,
                         trace_wait_name(sample_tier_kind(group->heaviest)), where->str);
        finding->least_percent = LEAST_PERCENT;
        claim_group(finder, finding, group, 1);
    }
}
