/* Retiring only marks a method. A sweep then passes over all definitions in order, so that whatever
 * refers to something retired is retired too, and no definition needs a list of those that use it.
 *
 * Once many methods have been retired, each new one is held back from the trace for a while, with
 * its counts. If it is retired by then, it is never written. One method stands in for all such, and
 * each thing that refers to one has a stand-in too: the same definition, referring to stand-ins. */
#include "recorder/src/store/retirement.h"

#include "recorder/src/base/clock.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/gauges.h"
#include "recorder/src/store/history.h"
#include "recorder/src/store/sources.h"
#include "recorder/src/store/writing.h"

enum {
    NEVER_FOLDED = 4096,
    HELD_SECONDS = 10,
    FOLDED = ALL_BUT_FOLDED + 1,
    LEAST_SWEEP = 1024,
    DEFINITIONS_SWEPT_EACH = 64,
    /* Code that did this much keeps its name. CPU time bounds how much of it there can be. */
    NOTABLE_HITS = 1000000,
    NOTABLE_NS = 20 * NS_PER_MS,
};

static uint64_t ever_retired;
static uint64_t sweeps;
static size_t pending;
static size_t survivors; /* definitions that the last sweep left */

void retirement_consider(struct definition *method) {
    if (ever_retired >= NEVER_FOLDED)
        method->held_until = (uint32_t)(clock_age() / NS_PER_SECOND) + HELD_SECONDS;
}

void retirement_retire(struct definition *method) {
    if (method->is_pinned)
        return;
    ever_retired += !method->is_retired;
    pending += !method->is_retired;
    method->is_retired = true;
}

void retirement_revoke(struct definition *method) {
    pending -= method->is_retired;
    method->is_retired = false;
}

void retirement_pin(struct definition *method) {
    retirement_revoke(method);
    method->is_pinned = true;
}

uint64_t retirement_era(void) {
    return sweeps;
}

/* In proportion to what a sweep passes over, so that it costs each retired method a constant. */
bool retirement_is_due(void) {
    return pending >= LEAST_SWEEP && pending >= survivors / DEFINITIONS_SWEPT_EACH;
}

bool retirement_is_pending(void) {
    return pending > 0;
}

static uint64_t unwritten(const struct definition *each) {
    if (each->is_private || (each->event.kind != TRACE_SITE && each->event.kind != TRACE_CELL))
        return 0;
    return saturating_add(cells_unwritten(each->id),
                          each->event.kind == TRACE_SITE ? cells_unwritten(each->id + 1) : 0);
}

static void admit_if_notable(const struct definition *each) {
    const struct definition *site = NULL;
    if (each->event.kind == TRACE_SITE && unwritten(each) >= NOTABLE_HITS)
        site = each;
    else if (each->event.kind == TRACE_CELL && each->event.cell.kind == TRACE_CELL_TIME &&
             unwritten(each) >= NOTABLE_NS)
        site = definitions_get(TRACE_SITE, (uint32_t)each->event.cell.owner);
    struct definition *method =
        site ? definitions_get(TRACE_METHOD, site->event.site.method) : NULL;
    if (method)
        method->held_until = 0;
}

static void spread_retirement(struct definition *each) {
    struct links links = links_of(&each->event);
    for (size_t i = 0; i < links.count; i++)
        each->is_retired |= links.items[i].target->is_retired;
}

/* Leaves out what would make one stand-in for each method after all. */
static void generalise(struct trace_event *event) {
    const struct trace_text nothing = trace_text_of(NULL);
    if (event->kind == TRACE_SITE) {
        event->site = (struct trace_site){.method = event->site.method,
                                          .bytecode = event->site.bytecode,
                                          .fast_cell = event->site.fast_cell};
    } else if (event->kind == TRACE_CELL &&
               (event->cell.kind == TRACE_CELL_MISS || event->cell.kind == TRACE_CELL_TRIALS ||
                event->cell.kind == TRACE_CELL_SEEN_VALUE)) {
        event->cell.flags |= TRACE_OTHER;
        event->cell.name = event->cell.group = nothing;
        event->cell.subject = event->cell.ns_per_hit = 0;
    }
}

static uint32_t stand_in_for(const struct definition *each) {
    struct links links = links_of(&each->event);
    struct trace_event event;
    bool differs = false;
    for (size_t i = 0; i < links.count; i++) {
        if (links.items[i].target->stand_in == 0)
            continue;
        if (!differs)
            event = each->event;
        differs = true;
        link_set(&event, links.items[i], links.items[i].target->stand_in);
    }
    if (!differs || (event.kind == TRACE_CELL && unwritten(each) == 0))
        return 0;
    generalise(&event);
    return id_of(definitions_add(&event));
}

static uint32_t short_lived_code(void) {
    return id_of(definitions_add(&(struct trace_event){
        .kind = TRACE_METHOD, .method.name = trace_text_of("(short-lived code)")}));
}

/* Moves the counts of what is retired, as if every held method, or each retired one, were folded.
 */
static void fold(bool every_held_method) {
    FOR_EACH_DEFINITION (each) {
        each->stand_in = 0;
        if (each->is_private || each->event.ref != 0)
            continue;
        if (each->held_until != 0 && each->is_retired)
            each->held_until = FOLDED;
        if (each->held_until != 0 && (each->is_retired || every_held_method)) {
            each->stand_in = short_lived_code();
            continue;
        }
        spread_retirement(each); /* to the stand-ins that this pass has added */
        each->stand_in = stand_in_for(each);
        if (each->stand_in == 0 || !each->is_retired || unwritten(each) == 0)
            continue;
        cells_move(each->id, each->stand_in);
        if (each->event.kind == TRACE_SITE)
            cells_move(each->id + 1, each->stand_in + 1);
    }
}

/* Whether some count is about to be freed while it waits for a live method that is held back. */
static bool would_lose_counts(void) {
    bool would = false;
    FOR_EACH_DEFINITION (each) {
        struct links links = each->event.ref == 0 ? links_of(&each->event) : (struct links){0};
        each->stand_in = each->held_until != 0; /* here only a mark, that it waits */
        for (size_t i = 0; i < links.count; i++)
            each->stand_in |= links.items[i].target->stand_in;
        would |= each->stand_in && each->is_retired && unwritten(each) > 0;
    }
    return would;
}

void retirement_fold(void) {
    FOR_EACH_DEFINITION (each) {
        spread_retirement(each);
        if (each->event.ref == 0)
            admit_if_notable(each);
    }
    if (ever_retired < NEVER_FOLDED)
        return;
    fold(false);
    if (would_lose_counts())
        fold(true);
}

static void release(struct definition *each) {
    if (each->event.kind == TRACE_METHOD)
        sources_remove_method(each);
    else if (each->event.kind == TRACE_SOURCE)
        sources_free(each);
    else if (each->event.kind == TRACE_CELL && !each->is_private &&
             each->event.cell.combine != TRACE_SUM && each->note.pointer)
        gauges_give_back(each->note.pointer);
}

void retirement_release(void) {
    history_drop_retired();
    survivors = definitions_remove_retired(release);
    writing_rewind();
    pending = 0;
    sweeps++;
}
