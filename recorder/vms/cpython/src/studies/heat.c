#include "studies/heat.h"

#include "decode.h"
#include "lookup.h"
#include "opcodes.h"
#include "studies/callees.h"
#include "studies/watch.h"
#include "support.h"

#include <math.h>

/* A sample counts for half once about 64 more have come, which take a quarter of a second. */
#define FADING 0.989F
#define HIGH_SHARE 0.07F
#define FEWEST_SAMPLES 2.5F

enum { LONG_STREAK = 3, MOST_CALLEE_FRAMES = 4, MOST_LOOPS = 2 };

struct study *studies[MOST_STUDIES];

/* A piece of code that has been sampled, in its method's map. */
struct spot {
    struct heat heat;
    struct study *study;
    bool is_unfit;              /* it cannot be studied */
    uint32_t loops[MOST_LOOPS]; /* for an operation, the inner loops round it, innermost first */
};

static struct heat all;

static float recent(const struct heat *heat) {
    return heat->recent * powf(FADING, (float)(all.latest - heat->latest));
}

/* What grows must be watched while it is still short, so a streak of samples counts at once. */
bool heat_is_high(const struct heat *heat) {
    return (heat->streak >= LONG_STREAK && all.latest - heat->latest < LONG_STREAK) ||
           recent(heat) >= fmaxf(FEWEST_SAMPLES, HIGH_SHARE * all.recent);
}

uint64_t heat_nanoseconds(void) {
    return all.nanoseconds;
}

static uint64_t key_of(enum subject subject, uint32_t instruction) {
    return (uint64_t)subject << 32 | instruction;
}

static void find_inner_loops(const struct flow *flow, uint32_t instruction, uint32_t *loops) {
    /* The time of a generator that feeds a loop is at that loop's FOR_ITER. */
    instruction += flow->instructions[instruction].opcode == FOR_ITER;
    for (size_t i = 0; i < MOST_LOOPS; i++) {
        if (instruction != NO_INSTRUCTION)
            instruction = flow_for_loop_around(flow, instruction);
        if (instruction != NO_INSTRUCTION && !flow_is_in_loop(flow, instruction - 1))
            instruction = NO_INSTRUCTION;
        loops[i] = instruction;
    }
}

static struct spot *spot_of(struct method *method, enum subject subject, uint32_t instruction) {
    struct spot *spot = map_get(&method->spots, key_of(subject, instruction)).pointer;
    if (!spot && (spot = map_add(&method->spots, key_of(subject, instruction), sizeof *spot)) &&
        subject == OPERATION)
        find_inner_loops(&method->flow, instruction, spot->loops);
    return spot;
}

static void end_study(size_t slot) {
    struct study *study = studies[slot];
    if (study->method) {
        struct study **link = &study->method->studies;
        while (*link != study)
            link = &(*link)->next;
        *link = study->next;
        for (struct map_slot *at = NULL; (at = map_next(&study->method->spots, at));)
            if (((struct spot *)at->value.pointer)->study == study)
                ((struct spot *)at->value.pointer)->study = NULL;
    }
    identity_release(study->identity);
    growth_free(&study->growth);
    repeats_free(&study->repeats);
    free(study->open);
    free(study);
    studies[slot] = NULL;
    for (size_t i = 0; i < MOST_STUDIES; i++)
        if (studies[i])
            studies[i]->inside[slot] = 0;
}

/* When all are taken, the least of those that have cooled gives way. MOST_STUDIES if none has. */
static size_t free_slot(void) {
    size_t least = MOST_STUDIES;
    for (size_t slot = 0; slot < MOST_STUDIES; slot++) {
        const struct study *study = studies[slot];
        if (!study)
            return slot;
        if (!study->is_watched && study->heat.latest != all.latest && !heat_is_high(&study->heat) &&
            (least == MOST_STUDIES || study->heat.nanoseconds < studies[least]->heat.nanoseconds))
            least = slot;
    }
    if (least != MOST_STUDIES)
        end_study(least);
    return least;
}

static bool is_operation(uint8_t opcode) {
#ifdef BINARY_SUBSCR
    if (opcode == BINARY_SUBSCR)
        return true;
#endif
    return opcode_is_call(opcode) || opcode == BINARY_OP || opcode == BINARY_SLICE ||
           opcode == CONTAINS_OP || opcode == COMPARE_OP || opcode == STORE_SLICE ||
           opcode == STORE_SUBSCR || opcode == DELETE_SUBSCR || opcode == LIST_EXTEND ||
           opcode == DICT_UPDATE || opcode == SET_UPDATE || opcode == BUILD_STRING;
}

/* A coroutine's time is mostly not its own, and a generator expression has no arguments. */
static bool is_plain_function(const PyCodeObject *code) {
    return code->co_flags & CO_OPTIMIZED &&
           !(code->co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR)) &&
           PyUnicode_CompareWithASCIIString(code->co_name, "<genexpr>") != 0;
}

/* `any(x for x in y)` is compiled into a loop over what a call has made. */
static bool starts_loop(uint8_t opcode) {
    return opcode == GET_ITER || opcode == CALL;
}

/* Sets the study's extent, and says whether such code can be watched. */
static bool outline(struct study *study, uint32_t instruction) {
    const struct method *method = study->method;
    const struct instruction *all_instructions = method->flow.instructions;
    study->first = study->last = instruction;
    if (study->subject == WHOLE_FUNCTION) {
        study->line = study->hot_line = (uint32_t)method->code->co_firstlineno;
        snprintf(study->name, sizeof study->name, "%s", plain_text(method->code->co_qualname));
        return is_plain_function(method->code);
    }
    if (study->subject == INNER_LOOP) {
        study->last = all_instructions[instruction].successors[TARGET];
        while (study->first > 0 && !starts_loop(all_instructions[study->first].opcode))
            study->first--;
    }
    struct decoded decoded;
    if (!decode_at(NULL, method->code, all_instructions[study->first].unit, &decoded))
        return false;
    study->line = study->hot_line = decoded.line;
    study->opcode = decoded.opcode;
    study->argument = decoded.argument;
    study->takes_slice = decoded.opcode == BINARY_SLICE || decoded_is_subscript(&decoded);
    struct decoded inner;
    for (uint32_t index = study->first; index < study->last; index++)
        if (decode_at(NULL, method->code, all_instructions[index].unit, &inner))
            study->last_line = Py_MAX(study->last_line, inner.line);
    return (study->subject == INNER_LOOP ? starts_loop(decoded.opcode)
                                         : is_operation(decoded.opcode)) &&
           operands_read(&study->operands, method, study->first);
}

/* The callee may be wrapped by decorators, so a few frames inside the call are looked at. */
static void recognise_callee(struct study *study, const struct trail *trail,
                             const struct step *step) {
    for (const struct step *inner = step;
         !study->callee && inner-- > trail->steps && step - inner <= MOST_CALLEE_FRAMES;)
        study->callee = callees_find(plain_text(inner->code->co_qualname),
                                     plain_text(inner->code->co_filename));
}

/* What one sample has found, from the outermost frame inwards. */
struct visit {
    const struct trail *trail;
    const struct step *step;
    struct method *method;
    size_t slots[MOST_STUDIES];
    size_t count;
};

static void start_study(const struct visit *visit, struct spot *spot, enum subject subject,
                        uint32_t instruction) {
    struct study *study = allocate(sizeof *study);
    if (!study)
        return;
    study->subject = subject;
    study->method = visit->method;
    study->owner = visit->step->owner;
    spot->is_unfit = !outline(study, instruction);
    size_t slot = spot->is_unfit ? MOST_STUDIES : free_slot();
    if (slot == MOST_STUDIES || !(study->identity = identity_acquire(visit->method->code))) {
        free(study);
        return;
    }
    study->next = visit->method->studies;
    studies[slot] = spot->study = visit->method->studies = study;
}

/* The line that has more than half of the votes is the one that is left leading. */
static void vote_for_line(struct study *study, const struct step *step) {
    struct decoded decoded;
    if (!decode_at(NULL, step->code, step->unit, &decoded) || decoded.line == 0)
        return;
    if (study->hot_line_lead == 0)
        study->hot_line = decoded.line;
    study->hot_line_lead += decoded.line == study->hot_line ? 1 : -1;
}

static void count_in_study(struct visit *visit, struct study *study) {
    size_t slot = 0;
    while (studies[slot] != study)
        slot++;
    study->samples++;
    for (size_t i = 0; i < visit->count; i++)
        studies[visit->slots[i]]->inside[slot]++;
    visit->slots[visit->count++] = slot;
    if (study->subject == WHOLE_FUNCTION)
        vote_for_line(study, visit->step);
    else if (study->subject == OPERATION && study->owner == USER_CODE)
        recognise_callee(study, visit->trail, visit->step);
}

/* In a recursion, only the outermost frame counts. */
static void warm(struct visit *visit, enum subject subject, uint32_t instruction) {
    struct spot *spot = spot_of(visit->method, subject, instruction);
    if (!spot || spot->is_unfit || spot->heat.latest == all.latest)
        return;
    spot->heat =
        (struct heat){spot->heat.nanoseconds + visit->trail->nanoseconds, recent(&spot->heat) + 1,
                      all.latest, spot->heat.latest + 1 == all.latest ? spot->heat.streak + 1 : 1};
    if (!spot->study && heat_is_high(&spot->heat))
        start_study(visit, spot, subject, instruction);
    if (spot->study) {
        spot->study->heat = spot->heat;
        count_in_study(visit, spot->study);
    }
}

/* Nobody is asked to change the standard library, so it is studied only through its callers. */
void heat_add(const struct trail *trail) {
    all = (struct heat){all.nanoseconds + trail->nanoseconds, all.recent * FADING + 1,
                        all.latest + 1};
    struct visit visit = {trail};
    for (const struct step *step = trail->steps + trail->count; step-- > trail->steps;) {
        visit.step = step;
        if (step->owner == STANDARD_CODE || !(visit.method = method_of(step->code)))
            continue;
        uint32_t instruction = flow_find(&visit.method->flow, step->unit);
        const struct spot *spot = spot_of(visit.method, OPERATION, instruction);
        warm(&visit, WHOLE_FUNCTION, 0);
        for (size_t i = MOST_LOOPS; spot && i-- > 0;)
            if (spot->loops[i] != NO_INSTRUCTION)
                warm(&visit, INNER_LOOP, spot->loops[i]);
        if (step == trail->steps || step->calls_c || step[-1].owner != step->owner)
            warm(&visit, OPERATION, instruction);
    }
}

void heat_forget(struct method *method) {
    for (struct study *study = method->studies; study; study = study->next) {
        study->method = NULL;
        watch_end_burst(study);
    }
    method->studies = NULL;
}

void heat_clear(void) {
    for (size_t slot = 0; slot < MOST_STUDIES; slot++) {
        if (studies[slot]) {
            watch_end_burst(studies[slot]);
            end_study(slot);
        }
    }
    for (struct map_slot *slot = NULL; (slot = map_next(&all_methods, slot));)
        map_clear(&((struct method *)slot->value.pointer)->spots, free);
    all = (struct heat){0};
}
