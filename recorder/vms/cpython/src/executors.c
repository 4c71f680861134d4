#include "executors.h"

#include "decode.h"
#include "opcodes.h"
#include "support.h"

#if HAS_JIT

#include <internal/pycore_backoff.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_optimizer.h>

enum { MOST_EXECUTORS = 4096 };

/* CPython counts down at a side exit until it has compiled a trace from there, and no further. */
struct side_exit {
    uint32_t
        instruction; /* in the method where the trace starts; NO_INSTRUCTION if it is not known */
    uint16_t guard;
    uint16_t countdown;
    bool is_linked;
    jitstat_exit handle;
};

struct executor {
    const void *machine_code; /* tells apart executors that have had one address */
    struct method *method;    /* NULL once its code has died */
    uint64_t look;            /* the latest that found it */
    bool is_side_trace;
    uint32_t exit_count;
    bool is_cold; /* it has not run since CPython last checked */
    struct side_exit exits[];
};

static const jitstat_cause_info went_cold = {
    .name = "went cold",
    .explanation = "CPython throws away traces that have not run for a while."};

static jitstat_tier tier;
static struct map executors;
static uint64_t looks;

jitstat_tier executors_tier_of(const PyThreadState *thread) {
    return thread->current_executor ? tier : (jitstat_tier){0};
}

static bool is_named(const _PyUOpInstruction *operation, const char *start) {
    return strncmp(micro_op_name(operation->opcode), start, strlen(start)) == 0;
}

static jitstat_site site_at(struct method *method, uint32_t instruction) {
    struct decoded at;
    if (!decode_at(NULL, method->code, method->flow.instructions[instruction].unit, &at))
        return (jitstat_site){0};
    return jitstat_define_site_as(&(jitstat_site_info){.method = method_handle(method),
                                                       .bc_index = at.unit * sizeof(_Py_CODEUNIT),
                                                       .bytecode = opcode_name(at.opcode),
                                                       .line = at.line});
}

static const _PyExitData *exit_of(const _PyExecutorObject *source,
                                  const _PyUOpInstruction *operation) {
    const _PyUOpInstruction *stub =
        operation->format == UOP_FORMAT_JUMP && operation->jump_target < source->code_size
            ? &source->trace[operation->jump_target]
            : operation;
    size_t index = (stub->operand0 - (uintptr_t)source->exits) / sizeof *source->exits;
    return is_named(stub, "_EXIT_TRACE") && index < source->exit_count ? &source->exits[index]
                                                                       : NULL;
}

/* An exit's target is in whichever frame the trace has reached. One in an inlined call is placed at
 * that call, and one in a caller that the trace has returned to is left out. */
static void place_exits(struct executor *executor, const _PyExecutorObject *source,
                        uint32_t start) {
    const struct flow *flow = &executor->method->flow;
    int depth = 0;
    for (const _PyUOpInstruction *operation = source->trace;
         operation < source->trace + source->code_size; operation++) {
        const _PyExitData *exit = exit_of(source, operation);
        if (exit && depth == 0)
            start = flow_find(flow, exit->target);
        if (exit && depth >= 0 && executor->exits[exit - source->exits].guard == 0) {
            executor->exits[exit - source->exits].instruction = start;
            executor->exits[exit - source->exits].guard = operation->opcode;
        }
        if (is_named(operation, "_EXIT_TRACE") || is_named(operation, "_JUMP_TO_TOP") ||
            is_named(operation, "_DEOPT"))
            break;
        depth += is_named(operation, "_PUSH_FRAME");
        depth -= is_named(operation, "_RETURN_") || is_named(operation, "_YIELD_VALUE");
        if (depth < 0)
            break;
    }
}

static uint16_t first_countdown(void) {
#if PYTHON_AT_LEAST(15)
    return PyInterpreterState_Get()->opt_config.side_exit_initial_value;
#else
    return SIDE_EXIT_INITIAL_VALUE;
#endif
}

static struct instruction_history *history_of(struct method *method, uint32_t instruction) {
    struct instruction_history *history = map_get(&method->jit_history, instruction).pointer;
    return history ? history : map_add(&method->jit_history, instruction, sizeof *history);
}

static void retire(uintptr_t address) {
    struct executor *executor = map_get(&executors, address).pointer;
    if (executor->method && !executor->is_side_trace)
        jitstat_invalidated(method_handle(executor->method), (jitstat_site){0},
                            executor->is_cold ? went_cold.name : "an assumption failed");
    map_remove(&executors, address);
    free(executor);
}

static struct executor *meet(const _PyExecutorObject *source, struct method *method, uint32_t start,
                             bool is_side_trace) {
    struct executor *executor = map_get(&executors, (uintptr_t)source).pointer;
    if (executor && executor->machine_code == source->jit_code &&
        executor->exit_count == source->exit_count)
        return executor;
    if (executor)
        retire((uintptr_t)source);
    size_t size = sizeof *executor + source->exit_count * sizeof *executor->exits;
    if (executors.count == MOST_EXECUTORS ||
        !(executor = map_add(&executors, (uintptr_t)source, size)))
        return NULL;
    *executor = (struct executor){source->jit_code, method, 0, is_side_trace, source->exit_count};
    for (uint32_t i = 0; i < source->exit_count; i++)
        executor->exits[i] = (struct side_exit){NO_INSTRUCTION, .countdown = first_countdown()};
    place_exits(executor, source, start);
    struct instruction_history *history = history_of(method, start);
    if (history)
        history->was_compiled = true;
    uint8_t opcode = method->flow.instructions[start].opcode;
    jitstat_compiled_at(site_at(method, start), tier, source->jit_size,
                        is_side_trace      ? "side exit"
                        : opcode == RESUME ? "hot function"
                                           : "hot loop");
    return executor;
}

/* 3.15 points an exit that has no trace at a shared one, which has no exits of its own. */
static const _PyExecutorObject *trace_from(const _PyExitData *exit) {
#if PYTHON_AT_LEAST(15)
    const PyInterpreterState *interpreter = PyInterpreterState_Get();
    if (exit->executor == interpreter->cold_executor ||
        exit->executor == interpreter->cold_dynamic_executor)
        return NULL;
#endif
    return exit->executor;
}

/* A countdown that has risen ran out in between, and began again. */
static void count_exits(struct method *method, struct side_exit *exit, const _PyExitData *source) {
    uint16_t countdown = source->temperature.value_and_backoff >> BACKOFF_BITS;
    bool is_linked = trace_from(source) != NULL;
    uint64_t count = exit->is_linked ? 0
                     : is_linked || countdown > exit->countdown
                         ? exit->countdown + 1U
                         : (uint64_t)(exit->countdown - countdown);
    exit->countdown = countdown;
    exit->is_linked = is_linked;
    struct instruction_history *history = count > 0 ? history_of(method, exit->instruction) : NULL;
    if (!history)
        return;
    if (exit->handle.index == 0) {
        char guard[64];
        const char *name = micro_op_name(exit->guard);
        snprintf(guard, sizeof guard, "%.*s", (int)strcspn(name, "r") - (strchr(name, 'r') != NULL),
                 name);
        jitstat_define_cause_as(&(jitstat_cause_info){
            .name = guard,
            .explanation =
                "CPython counts a side exit only until it has compiled a trace from there."});
        exit->handle = jitstat_define_exit(site_at(method, exit->instruction), guard);
        snprintf(history->guard, sizeof history->guard, "%s", guard);
    }
    *jitstat_exit_address(exit->handle) += count;
    history->exits += count;
}

static void look_at(const _PyExecutorObject *source, struct method *method, uint32_t start,
                    bool is_side_trace) {
    struct executor *executor = method ? meet(source, method, start, is_side_trace) : NULL;
    if (!executor || !executor->method || executor->look == looks)
        return;
    executor->look = looks;
#if PYTHON_AT_LEAST(15)
    executor->is_cold = source->vm_data.cold;
#else
    executor->is_cold = !source->vm_data.warm;
#endif
    for (uint32_t i = 0; i < executor->exit_count; i++) {
        struct side_exit *exit = &executor->exits[i];
        if (exit->instruction == NO_INSTRUCTION)
            continue;
        count_exits(executor->method, exit, &source->exits[i]);
        const _PyExecutorObject *next = trace_from(&source->exits[i]);
        bool stays_in_method =
            executor->method->flow.instructions[exit->instruction].unit == source->exits[i].target;
        if (next && next->vm_data.valid && !next->vm_data.code && stays_in_method)
            look_at(next, executor->method, exit->instruction, true);
    }
}

static void look_at_root(const _PyExecutorObject *source) {
    struct method *method = source->vm_data.code ? method_of(source->vm_data.code) : NULL;
    if (method)
        look_at(source, method, flow_find(&method->flow, (uint32_t)source->vm_data.index), false);
}

void executors_look(void) {
    if (tier.index == 0) {
        jitstat_define_cause_as(&went_cold);
        tier = jitstat_define_tier("jit", JITSTAT_TIER_COMPILED);
    }
    const PyInterpreterState *interpreter = PyInterpreterState_Get();
    looks++;
#if PYTHON_AT_LEAST(15)
    for (size_t i = 0; i < interpreter->executor_count; i++)
        look_at_root(interpreter->executor_ptrs[i]);
#else
    for (const _PyExecutorObject *at = interpreter->executor_list_head; at;
         at = at->vm_data.links.next)
        look_at_root(at);
#endif
    static uintptr_t gone[MOST_EXECUTORS];
    size_t count = 0;
    for (struct map_slot *slot = NULL; (slot = map_next(&executors, slot));)
        if (((struct executor *)slot->value.pointer)->look != looks)
            gone[count++] = slot->key;
    while (count > 0)
        retire(gone[--count]);
}

struct compilation executors_between(const struct method *method, uint32_t first, uint32_t last) {
    struct compilation found = {false, NO_INSTRUCTION, NULL, NO_INSTRUCTION};
    uint64_t most_exits = 0;
    for (uint32_t index = first; index <= last; index++) {
        const struct instruction_history *history = map_get(&method->jit_history, index).pointer;
        const struct instruction *instruction = &method->flow.instructions[index];
        found.was_compiled |= history && history->was_compiled;
        if (history && history->exits > most_exits) {
            most_exits = history->exits;
            found.exit = index;
            found.guard = history->guard;
        }
        if (found.unsupported == NO_INSTRUCTION &&
            !opcode_can_be_compiled(method->units[instruction->unit].op.code))
            found.unsupported = index;
    }
    return found;
}

void executors_see_dying_code(const PyCodeObject *code) {
    const struct method *method = map_get(&all_methods, (uintptr_t)code).pointer;
    for (struct map_slot *slot = NULL;
         method && method->jit_history.count > 0 && (slot = map_next(&executors, slot));)
        if (((struct executor *)slot->value.pointer)->method == method)
            ((struct executor *)slot->value.pointer)->method = NULL;
}

void executors_clear(void) {
    map_clear(&executors, free);
}

#else

jitstat_tier executors_tier_of(const PyThreadState *Py_UNUSED(thread)) {
    return (jitstat_tier){0};
}

void executors_look(void) {}

struct compilation executors_between(const struct method *Py_UNUSED(method),
                                     uint32_t Py_UNUSED(first), uint32_t Py_UNUSED(last)) {
    return (struct compilation){false, NO_INSTRUCTION, NULL, NO_INSTRUCTION};
}

void executors_see_dying_code(const PyCodeObject *Py_UNUSED(code)) {}

void executors_clear(void) {}

#endif
