#include "flow.h"

#include "opcodes.h"
#include "support.h"

/* Each attempt to silence reads the whole flow, which would make a huge one quadratic. */
enum { MOST_INSTRUCTIONS_TO_SILENCE = 8192 };

struct exits flow_exits(uint8_t opcode) {
    switch (opcode) {
#ifdef RETURN_CONST
    case RETURN_CONST:
#endif
    case RETURN_VALUE:
    case YIELD_VALUE:
    case RAISE_VARARGS:
    case RERAISE:
        return (struct exits){ABSENT, ABSENT, false};
    case JUMP_FORWARD:
        return (struct exits){ABSENT, LOUD, false};
    case JUMP_BACKWARD:
        return (struct exits){ABSENT, LOUD, true};
    case JUMP_BACKWARD_NO_INTERRUPT:
        return (struct exits){ABSENT, SILENT, true};
#if PYTHON_AT_LEAST(14)
    case POP_ITER:
    case END_ASYNC_FOR:
        return (struct exits){LOUD, ABSENT, false};
    case FOR_ITER:
#endif
    case SEND:
        return (struct exits){SILENT, SILENT, false};
#if !PYTHON_AT_LEAST(14)
    case FOR_ITER:
#endif
    case POP_JUMP_IF_FALSE:
    case POP_JUMP_IF_TRUE:
    case POP_JUMP_IF_NONE:
    case POP_JUMP_IF_NOT_NONE:
        return (struct exits){PYTHON_AT_LEAST(14) ? SILENT : LOUD, LOUD, false};
    default:
        return (struct exits){SILENT, ABSENT, false};
    }
}

static void link_instruction(struct flow *flow, uint32_t index) {
    struct instruction *instruction = &flow->instructions[index];
    struct exits exits = flow_exits(instruction->opcode);
    instruction->successors[NEXT] = instruction->successors[TARGET] = NO_INSTRUCTION;
    if (exits.next != ABSENT && index + 1 < flow->count) {
        instruction->successors[NEXT] = index + 1;
        instruction->silent[NEXT] = exits.next == SILENT;
    }
    if (exits.target != ABSENT) {
        uint32_t after = instruction->unit + 1 + opcode_cache_size(instruction->opcode);
        uint32_t target = flow_find(flow, exits.backward ? after - instruction->argument
                                                         : after + instruction->argument);
        instruction->successors[TARGET] = target;
        instruction->silent[TARGET] = exits.target == SILENT;
        flow->instructions[target].is_target = true;
    }
}

bool flow_read(struct flow *flow, const uint8_t *bytecode, uint32_t units) {
    size_t count = 0;
    for (size_t unit = 0; unit < units; unit += 1 + opcode_cache_size(bytecode[2 * unit]))
        count++;
    *flow = (struct flow){count ? allocate(count * sizeof *flow->instructions) : NULL, 0};
    if (!flow->instructions)
        return false;
    uint32_t extension = 0;
    for (size_t unit = 0; unit < units; unit += 1 + opcode_cache_size(bytecode[2 * unit])) {
        struct instruction *instruction = &flow->instructions[flow->count++];
        instruction->unit = (uint32_t)unit;
        instruction->opcode = bytecode[2 * unit];
        instruction->argument = extension << 8 | bytecode[2 * unit + 1];
        extension = instruction->opcode == EXTENDED_ARG ? instruction->argument : 0;
    }
    for (uint32_t index = 0; index < flow->count; index++)
        link_instruction(flow, index);
    return true;
}

uint32_t flow_find(const struct flow *flow, uint32_t unit) {
    uint32_t low = 0;
    for (uint32_t span = flow->count; span > 1; span -= span / 2)
        if (flow->instructions[low + span / 2].unit <= unit)
            low += span / 2;
    return low;
}

uint32_t flow_for_loop_around(const struct flow *flow, uint32_t instruction) {
    for (uint32_t head = instruction; head-- > 0;)
        if (flow->instructions[head].opcode == FOR_ITER &&
            flow->instructions[head].successors[TARGET] > instruction)
            return head;
    return NO_INSTRUCTION;
}

bool flow_is_in_loop(const struct flow *flow, uint32_t instruction) {
    for (uint32_t end = instruction; end < flow->count; end++)
        if (flow->instructions[end].opcode == JUMP_BACKWARD &&
            flow->instructions[end].successors[TARGET] <= instruction)
            return true;
    return false;
}

/* Working space for one search at a time, as large as the largest flow so far. */
static struct {
    uint32_t *queue;
    uint32_t *origins; /* for each place in the queue, the place that led to it */
    uint32_t *route;
    uint32_t capacity;
} scratch;

static bool reserve_scratch(uint32_t count) {
    if (count <= scratch.capacity)
        return true;
    uint32_t *space = allocate(3 * sizeof *space * count);
    if (!space)
        return false;
    free(scratch.queue);
    scratch.queue = space;
    scratch.origins = space + count;
    scratch.route = scratch.origins + count;
    scratch.capacity = count;
    return true;
}

static struct route route_to(uint32_t place) {
    uint32_t start = scratch.capacity;
    for (; place != NO_INSTRUCTION; place = scratch.origins[place])
        scratch.route[--start] = scratch.queue[place];
    return (struct route){scratch.route + start, scratch.capacity - start};
}

/* By the invariant nothing is reached twice. The bound is for bytecode that no compiler made. */
struct route flow_route(const struct flow *flow, uint32_t first, uint32_t last) {
    if (!reserve_scratch(flow->count))
        return (struct route){0};
    uint32_t queued = 1;
    scratch.queue[0] = first;
    scratch.origins[0] = NO_INSTRUCTION;
    for (uint32_t place = 0; place < queued; place++) {
        if (scratch.queue[place] == last)
            return route_to(place);
        const struct instruction *instruction = &flow->instructions[scratch.queue[place]];
        for (int edge = 0; edge < EDGES; edge++) {
            if (instruction->silent[edge] && queued < flow->count) {
                scratch.queue[queued] = instruction->successors[edge];
                scratch.origins[queued++] = place;
            }
        }
    }
    return (struct route){0};
}

static bool spread_along_edges(const struct flow *flow, bool *marked, uint32_t index,
                               bool backward) {
    const struct instruction *instruction = &flow->instructions[index];
    bool changed = false;
    for (int edge = 0; edge < EDGES; edge++) {
        if (!instruction->silent[edge])
            continue;
        uint32_t from = backward ? instruction->successors[edge] : index;
        uint32_t to = backward ? index : instruction->successors[edge];
        changed |= marked[from] && !marked[to];
        marked[to] |= marked[from];
    }
    return changed;
}

/* Marks all that silent edges lead to from what is marked, or that leads to it. */
static void spread(const struct flow *flow, bool *marked, bool backward) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < flow->count; i++)
            changed |=
                spread_along_edges(flow, marked, backward ? flow->count - 1 - i : i, backward);
    }
}

/* A new edge makes a second route, or a cycle, exactly when something at or before its start
 * already reaches something at or after its end. */
static bool can_add_edge(const struct flow *flow, uint32_t from, uint32_t to) {
    bool reached[MOST_INSTRUCTIONS_TO_SILENCE];
    bool beyond[MOST_INSTRUCTIONS_TO_SILENCE];
    memset(reached, 0, flow->count);
    memset(beyond, 0, flow->count);
    reached[from] = beyond[to] = true;
    spread(flow, reached, true);
    spread(flow, reached, false);
    spread(flow, beyond, false);
    for (uint32_t index = 0; index < flow->count; index++)
        if (reached[index] && beyond[index])
            return false;
    return true;
}

bool flow_silence(struct flow *flow, uint32_t index) {
    if (flow->count > MOST_INSTRUCTIONS_TO_SILENCE)
        return false;
    struct instruction *instruction = &flow->instructions[index];
    const struct instruction before = *instruction;
    for (int edge = 0; edge < EDGES; edge++) {
        if (instruction->silent[edge] || instruction->successors[edge] == NO_INSTRUCTION)
            continue;
        if (!can_add_edge(flow, index, instruction->successors[edge])) {
            *instruction = before;
            return false;
        }
        instruction->silent[edge] = true;
    }
    return true;
}
