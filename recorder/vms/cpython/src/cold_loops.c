#include "cold_loops.h"

#include "decode.h"
#include "executors.h"
#include "opcodes.h"
#include "recorder/vms/common/causes.h"

enum { MOST_LOOPS = 64, FEWEST_SAMPLES = 16, MOST_LINES = 64, LEAST_PERCENT = 10 };

enum {
    IN_LOOP = JITSTAT_REACH_LINE | JITSTAT_REACH_UNCOMPILED | JITSTAT_REACH_NOT_NATIVE |
              JITSTAT_REACH_AT_MOST
};

/* clang-format off */
static const struct cause_row
    never_compiled = CAUSE("loop never compiled",
        "The JIT is on, but the whole loop runs in the interpreter.",
        "Write that line without it, or move it out of the loop.", .info.reach = IN_LOOP),
    keeps_leaving = CAUSE("loop keeps leaving its trace",
        "The loop was compiled, but much of its time is still in the interpreter.",
        "Write that line another way, which does the same each time and raises nothing, or move it out of the loop.", .info.reach = IN_LOOP);
/* clang-format on */

/* A loop, with the samples whose innermost frame was in it and in no loop inside it. */
static struct loop {
    struct method *method; /* NULL once its code has died */
    struct identity *identity;
    uint32_t first, last;
    uint32_t interpreted, compiled;
    const struct cause_row *cause; /* NULL unless an instruction is at fault */
    uint32_t line, first_line, last_line;
    char detail[160];
    bool is_reported;
} loops[MOST_LOOPS];

static uint64_t samples;

/* `continue` jumps back too, so the loop ends at the last jump to its head. */
static bool find_loop(const struct flow *flow, uint32_t instruction, uint32_t *first,
                      uint32_t *last) {
    *first = *last = NO_INSTRUCTION;
    for (uint32_t end = instruction; end < flow->count; end++) {
        uint32_t head = flow->instructions[end].successors[TARGET];
        if (flow->instructions[end].opcode != JUMP_BACKWARD || head > instruction ||
            (*first != NO_INSTRUCTION && head != *first))
            continue;
        *first = head;
        *last = end;
    }
    return *first != NO_INSTRUCTION;
}

/* With no room, the one with the fewest samples gives way. */
static struct loop *loop_at(struct method *method, uint32_t first, uint32_t last) {
    struct loop *least = loops;
    for (struct loop *loop = loops; loop < loops + MOST_LOOPS; loop++) {
        if (loop->method == method && loop->first == first)
            return loop;
        if (loop->interpreted + loop->compiled < least->interpreted + least->compiled)
            least = loop;
    }
    if (least->identity)
        identity_release(least->identity);
    *least = (struct loop){method, identity_acquire(method->code), first, last};
    return least;
}

void cold_loops_add(const struct trail *trail) {
    const struct step *step = trail->steps;
    struct method *method = trail->count > 0 && step->owner != STANDARD_CODE && !step->calls_c
                                ? method_of(step->code)
                                : NULL;
    uint32_t first, last;
    samples++;
    if (!method || !find_loop(&method->flow, flow_find(&method->flow, step->unit), &first, &last))
        return;
    struct loop *loop = loop_at(method, first, last);
    ++*(trail->is_compiled ? &loop->compiled : &loop->interpreted);
}

static uint32_t line_of(const struct method *method, uint32_t instruction) {
    return decode_line(method->code, method->flow.instructions[instruction].unit);
}

static void examine(struct loop *loop) {
    const struct method *method = loop->method;
    struct compilation found = executors_between(method, loop->first, loop->last);
    uint32_t culprit = found.unsupported != NO_INSTRUCTION ? found.unsupported : found.exit;
    loop->cause = culprit == NO_INSTRUCTION ? NULL
                  : found.was_compiled      ? &keeps_leaving
                                            : &never_compiled;
    if (!loop->cause)
        return;
    const struct instruction *instruction = &method->flow.instructions[culprit];
    if (culprit == found.unsupported)
        snprintf(loop->detail, sizeof loop->detail, "The JIT cannot compile `%s`",
                 opcode_name(method->units[instruction->unit].op.code));
    else
        snprintf(loop->detail, sizeof loop->detail, "Traces leave at `%s`, by `%s`",
                 opcode_name(instruction->opcode), found.guard);
    loop->line = line_of(method, culprit);
    loop->first_line = loop->last_line = line_of(method, loop->first);
    for (uint32_t index = loop->first; index < loop->last; index++)
        loop->last_line = Py_MAX(loop->last_line, line_of(method, index));
}

static bool is_cold(const struct loop *loop) {
    return loop->identity && !loop->is_reported && loop->interpreted >= FEWEST_SAMPLES &&
           2 * loop->interpreted > loop->compiled;
}

void cold_loops_examine(void) {
    for (struct loop *loop = loops; loop < loops + MOST_LOOPS; loop++)
        if (loop->method && is_cold(loop))
            examine(loop);
}

static void report(struct loop *loop) {
    char group[48];
    snprintf(group, sizeof group, "%" PRIx64 ":%u", loop->identity->key, loop->first);
    jitstat_miss_info info = {.cause = jitstat_define_cause_as(&loop->cause->info),
                              .detail = loop->detail,
                              .group = group,
                              .origin = jitstat_define_line(loop->identity->handle, loop->line)};
    for (uint32_t line = loop->first_line;
         line <= Py_MIN(loop->last_line, loop->first_line + MOST_LINES); line++) {
        info.site = jitstat_define_line(loop->identity->handle, line);
        jitstat_add_misses(jitstat_define_miss_as(&info),
                           line == loop->line ? loop->interpreted : 1);
    }
    loop->is_reported = true;
}

void cold_loops_report(void) {
    for (struct loop *loop = loops; loop < loops + MOST_LOOPS; loop++)
        if (is_cold(loop) && loop->cause &&
            100 * (uint64_t)loop->interpreted >= LEAST_PERCENT * samples)
            report(loop);
}

void cold_loops_see_dying_code(const PyCodeObject *code) {
    for (struct loop *loop = loops; samples > 0 && loop < loops + MOST_LOOPS; loop++)
        if (loop->method && loop->method->code == code)
            loop->method = NULL;
}

void cold_loops_clear(void) {
    for (struct loop *loop = loops; loop < loops + MOST_LOOPS; loop++)
        if (loop->identity)
            identity_release(loop->identity);
    memset(loops, 0, sizeof loops);
    samples = 0;
}
