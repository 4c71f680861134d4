/* Causes, and their misses at each site. */
#include "recorder/src/api/sized.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/definitions.h"

enum { MOST_MISSES_OF_A_CAUSE = 16, WHOLE_PERCENT = 100 };

_Static_assert((int)JITSTAT_REACH_CALLEES == TRACE_REACH_CALLEES &&
                   (int)JITSTAT_REACH_LINE == TRACE_REACH_LINE &&
                   (int)JITSTAT_REACH_METHOD == TRACE_REACH_METHOD &&
                   (int)JITSTAT_REACH_UNCOMPILED == TRACE_REACH_UNCOMPILED &&
                   (int)JITSTAT_REACH_HOOKS == TRACE_REACH_HOOKS &&
                   (int)JITSTAT_REACH_IDLE == TRACE_REACH_IDLE &&
                   (int)JITSTAT_REACH_NOT_WAITS == TRACE_REACH_NOT_WAITS &&
                   (int)JITSTAT_CAUSE_GC == TRACE_CAUSE_GC,
               "the flags go into the trace as they are");

jitstat_cause jitstat_define_cause_v1(const jitstat_cause_info *info, size_t size) {
    if (!info)
        return (jitstat_cause){0};
    const jitstat_cause_info *whole = SIZED(jitstat_cause_info, info, size);
    struct trace_cause cause = {.name = trace_text_of(whole->name),
                                .advice = trace_text_of(whole->advice),
                                .ns_per_hit = whole->ns_per_hit,
                                .explanation = trace_text_of(whole->explanation),
                                .saving = whole->saving < WHOLE_PERCENT ? whole->saving : 0,
                                .reach = whole->reach,
                                .kind = whole->kind <= JITSTAT_CAUSE_GC ? whole->kind
                                                                        : JITSTAT_CAUSE_JIT,
                                .callee = trace_text_of(whole->callee),
                                .callee_unit = trace_text_of(whole->callee_unit)};
    return (jitstat_cause){
        session_define(&(struct trace_event){.kind = TRACE_CAUSE, .cause = cause})};
}

jitstat_cause jitstat_define_cause(const char *name, const char *advice, uint64_t ns_per_hit) {
    return jitstat_define_cause_as(
        &(jitstat_cause_info){.name = name, .advice = advice, .ns_per_hit = ns_per_hit});
}

static uint32_t add_miss(const jitstat_miss_info *info) {
    struct trace_cell other = {.kind = TRACE_CELL_MISS,
                               .flags = TRACE_OTHER,
                               .owner = info->site.index,
                               .context = info->cause.index};
    struct trace_cell cell = other;
    cell.flags = 0;
    cell.name = trace_text_of(info->detail);
    cell.group = trace_text_of(info->group);
    cell.subject = id_of(definitions_get(TRACE_SITE, info->origin.index));
    cell.ns_per_hit = info->ns_per_hit;
    uint32_t index = definitions_add_member(cell, other, MOST_MISSES_OF_A_CAUSE);
    return index ? index : definitions_add_cell(other);
}

/* With no cause, the miss still counts the slow hit. */
jitstat_miss jitstat_define_miss_v1(const jitstat_miss_info *info, size_t size) {
    const jitstat_miss_info *whole = SIZED(jitstat_miss_info, info, size);
    jitstat_miss miss = {0};
    if (whole->site.index == 0 || !session_enter())
        return miss;
    miss.slow = whole->site.index + 1;
    if (definitions_get(TRACE_CAUSE, whole->cause.index))
        miss.index = add_miss(whole);
    session_leave();
    return miss;
}

jitstat_miss jitstat_define_miss(jitstat_site site, jitstat_cause cause, const char *detail) {
    return jitstat_define_miss_as(
        &(jitstat_miss_info){.site = site, .cause = cause, .detail = detail});
}

void jitstat_add_trials(jitstat_miss miss, uint64_t count) {
    if (miss.index == 0 || !session_enter_to_record())
        return;
    const struct definition *misses = definitions_get(TRACE_CELL, miss.index);
    if (misses && misses->event.cell.kind == TRACE_CELL_MISS) {
        struct trace_cell trials = misses->event.cell;
        trials.kind = TRACE_CELL_TRIALS;
        cells_add(definitions_add_cell(trials), count);
    }
    session_leave();
}
