#include "hits.h"

#include "decode.h"
#include "opcodes.h"
#include "support.h"

/* The hits after which a site is first probed. Windows see about one hit in thirty. One search of a
 * list can take as long as a thousand other slow hits. */
static const struct {
    uint64_t search;
    uint64_t other;
} first_probe[] = {
    [NO_PROBES] = {UINT64_MAX, UINT64_MAX},
    [PROBE_EXACT_HITS] = {64, 1000},
    [PROBE_SAMPLED_HITS] = {4, 32},
};

enum { WARM_UP_HITS = 3 };

static uint8_t opcode_in(uint32_t state) {
    uint8_t opcode;
    memcpy(&opcode, &state, sizeof opcode);
    return opcode;
}

/* Among exact counts, a site whose hits are not counted is only a line, lest it show a count of 0.
 */
__attribute__((noinline)) static void define_site(struct method *method, struct site *site) {
    const struct instruction *instruction = &method->flow.instructions[site->instruction];
    PyObject *operand =
        encode(decoded_name(NULL, method->code, instruction->opcode, instruction->argument));
    bool is_line = !site->has_hits && methods_probing != PROBE_SAMPLED_HITS;
    site->handle = jitstat_define_site_as(
        &(jitstat_site_info){.method = method_handle(method),
                             .bc_index = instruction->unit * sizeof(_Py_CODEUNIT),
                             .bytecode = is_line ? NULL : opcode_name(instruction->opcode),
                             .line = site->line,
                             .operand = text_of(operand)});
    Py_XDECREF(operand);
}

__attribute__((noinline)) static struct inquiry *open_inquiry(const struct method *method,
                                                              struct site *site) {
    site->inquiry = allocate(sizeof *site->inquiry);
    if (site->inquiry)
        site->inquiry->probe_at = method->flow.instructions[site->instruction].opcode == CONTAINS_OP
                                      ? first_probe[methods_probing].search
                                      : first_probe[methods_probing].other;
    return site->inquiry;
}

static inline void count_cause(struct method *method, struct site *site, bool is_slow) {
    struct inquiry *inquiry = site->inquiry ? site->inquiry : open_inquiry(method, site);
    if (!inquiry)
        return;
    if (inquiry->miss.index == 0)
        ++*(is_slow ? &inquiry->slow_owed : &inquiry->others_owed);
    else if (is_slow || inquiry->miss_is_every_hit)
        jitstat_add_misses(inquiry->miss, 1);
    if (++inquiry->hits == inquiry->probe_at)
        map_put_pointer(&methods_to_attend, (uintptr_t)method->code, method);
}

/* A typed op is defined at its first fast hit, so that the view has no rows of 0. Two fast forms
 * call Python code where a plain attribute would not. */
__attribute__((noinline)) static void count_fast_hit(struct method *method, struct site *site) {
    static jitstat_counter typed_ops[UINT8_MAX + 1];
    uint8_t opcode = opcode_in(site->state);
    if (typed_ops[opcode].index == 0)
        typed_ops[opcode] = jitstat_define_typed_op(opcode_name(opcode));
    site->typed_op = typed_ops[opcode];
    jitstat_fast(site->handle);
    jitstat_add(site->typed_op, 1);
    site->is_suspect |= opcode == LOAD_ATTR_PROPERTY || opcode == LOAD_ATTR_GETATTRIBUTE_OVERRIDDEN;
    if (site->is_suspect)
        count_cause(method, site, false);
    else
        site->fast_state = site->state;
}

/* A probe makes its sites slow. Where hits are samples anyway, those are not taken. */
static bool is_disturbed(uint32_t before, uint32_t after) {
    return methods_probing == PROBE_SAMPLED_HITS &&
           (opcode_in(before) == INSTRUMENTED_INSTRUCTION ||
            opcode_in(after) == INSTRUMENTED_INSTRUCTION);
}

void site_count_change(struct method *method, struct site *site) {
    if (site->handle.index == 0)
        define_site(method, site);
    if (!site->has_hits) {
        count_cause(method, site, false);
        return;
    }
    uint32_t before = site->state;
    site->state = site_live_state(site);
    if (site->state == before && opcode_is_specialised(opcode_in(before))) {
        count_fast_hit(method, site);
        return;
    }
    site->fast_state = 0;
    if (is_disturbed(before, site->state))
        return;
    jitstat_slow(site->handle);
    if (!site->inquiry && site->early_slow_hits < WARM_UP_HITS)
        site->early_slow_hits++;
    else
        count_cause(method, site, true);
}
