#include "probes.h"

#include "decode.h"
#include "evidence.h"
#include "lookup.h"
#include "monitoring.h"
#include "studies/watch.h"
#include "support.h"

/* A site is probed again as its hits multiply, since its cause can change. A list can grow quickly,
 * and a rare class takes a longer look to find. */
enum { RUNS = 32, FEWEST_RUNS = 4, RUNS_WHEN_UNKNOWN = 128, GROWTH = 8, GROWTH_FOR_SEARCH = 2 };

static bool is_news(const struct inquiry *inquiry, const struct clue *clue) {
    if (inquiry->miss.index == 0)
        return true;
    if (clue->cause != inquiry->miss_cause)
        return clue->cause != UNKNOWN_CAUSE;
    return 2 * clue->ns_per_hit > 3 * inquiry->miss_cost ||
           3 * clue->ns_per_hit < 2 * inquiry->miss_cost;
}

static void answer(struct method *method, struct site *site, const struct clue *clue) {
    struct inquiry *inquiry = site->inquiry;
    char own_group[256];
    snprintf(own_group, sizeof own_group, "%s:%d", plain_text(method->code->co_qualname),
             method->code->co_firstlineno);
    inquiry->miss = jitstat_define_miss_as(
        &(jitstat_miss_info){.site = site->handle,
                             .cause = cause_handle(clue->cause),
                             .detail = clue->detail,
                             .group = *clue->group ? clue->group : own_group,
                             .origin = clue->is_origin ? site->handle : (jitstat_site){0},
                             .ns_per_hit = clue->ns_per_hit});
    inquiry->miss_is_every_hit = site->is_suspect && (causes[clue->cause].traits & COSTS_EVERY_HIT);
    inquiry->miss_cause = (uint8_t)clue->cause;
    inquiry->miss_cost = clue->ns_per_hit;
    jitstat_add_misses(inquiry->miss, inquiry->slow_owed + site->early_slow_hits +
                                          (inquiry->miss_is_every_hit ? inquiry->others_owed : 0));
    inquiry->slow_owed = inquiry->others_owed = site->early_slow_hits = 0;
}

/* A suspect that was hardly ever slow needs no cause, unless it proves to be costly. */
static void conclude(struct method *method, struct site *site) {
    struct inquiry *inquiry = site->inquiry;
    struct clue clue = evidence_weigh(inquiry->probe);
    bool is_innocent = inquiry->others_owed > 2 * inquiry->slow_owed &&
                       !(causes[clue.cause].traits & COSTS_EVERY_HIT);
    if (is_innocent)
        inquiry->others_owed = inquiry->slow_owed = 0;
    else if (is_news(inquiry, &clue))
        answer(method, site, &clue);
    inquiry->probe_at = inquiry->hits * (clue.cause == LINEAR_SEARCH ? GROWTH_FOR_SEARCH : GROWTH);
    free(inquiry->probe);
    inquiry->probe = NULL;
    if (--method->sites_being_probed == 0)
        map_put_pointer(&methods_to_attend, (uintptr_t)method->code, method);
}

/* Returns whether the site wants further runs. */
static bool watch(struct method *method, struct site *site, const vm_frame *frame) {
    const struct instruction *instruction = &method->flow.instructions[site->instruction];
    struct probe *probe = site->inquiry->probe;
    struct decoded decoded;
    if (decode_at(NULL, method->code, instruction->unit, &decoded) &&
        decoded.depth != UNKNOWN_DEPTH)
        evidence_add(probe,
                     &(struct occasion){
                         .frame = frame,
                         .method = method,
                         .instruction = instruction,
                         .depth = (uint32_t)decoded.depth,
                         .notes = probe->notes,
                         .name = decoded_name(NULL, method->code, decoded.opcode, decoded.argument),
                         .callable = decoded_callable(
                             NULL, frame, (PyCodeObject *)vm_frame_executable(frame), &decoded)});
    if (--probe->runs_wanted > 0)
        return true;
    conclude(method, site);
    return false;
}

CALLBACK(on_instruction) {
    struct method *method = map_get(&all_methods, (uintptr_t)arguments[0]).pointer;
    if (!method)
        return monitoring_disable();
    uint32_t instruction = flow_find(&method->flow, unit_at(arguments[1]));
    struct site *site = method->sites_being_probed > 0 ? method_site(method, instruction) : NULL;
    bool is_wanted =
        site && site->inquiry && site->inquiry->probe && watch(method, site, vm_running_frame());
    is_wanted |= watch_instruction(method, instruction, monitoring_has_global_events);
    return is_wanted ? Py_NewRef(Py_None) : monitoring_disable();
}

/* Sites that are nearly due come along, so that the method is disturbed less often. */
static bool begin_probe(struct site *site) {
    struct inquiry *inquiry = site->inquiry;
    if (!inquiry || inquiry->probe || 4 * inquiry->hits < 3 * inquiry->probe_at)
        return false;
    inquiry->probe = allocate(sizeof *inquiry->probe);
    if (!inquiry->probe)
        return false;
    bool is_unknown = inquiry->miss.index != 0 && inquiry->miss_cause == UNKNOWN_CAUSE;
    inquiry->probe->runs_wanted =
        is_unknown ? RUNS_WHEN_UNKNOWN : (uint32_t)Py_MAX(Py_MIN(inquiry->hits, RUNS), FEWEST_RUNS);
    inquiry->probe->was_never_fast = site->typed_op.index == 0;
    return true;
}

/* When a second tool asks for the events of instructions, CPython forgets that the first did. */
static void attend(struct method *method) {
    if (monitoring_has_rival(method->code))
        return;
    uint32_t begun = 0;
    for (struct site *site = method->sites; site < method->sites + method->site_count; site++)
        begun += begin_probe(site);
    method->sites_being_probed += begun;
    if (begun > 0 || method->sites_being_probed == 0)
        method_listen(method, FOR_PROBES, begun > 0 ? INSTRUCTION_EVENT : 0, begun > 0);
}

void probes_attend(void) {
    if (methods_to_attend.count == 0)
        return;
    for (struct map_slot *slot = NULL; (slot = map_next(&methods_to_attend, slot));)
        attend(slot->value.pointer);
    map_clear(&methods_to_attend, NULL);
}

bool probes_start(void) {
    return monitoring_subscribe("INSTRUCTION", on_instruction) >= 0;
}
