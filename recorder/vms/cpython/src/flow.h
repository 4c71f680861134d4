/* The control flow of one code object, which tells what ran between two monitoring events.
 *
 * An edge is silent if taking it raises no event. The invariant is that silent edges form no cycle
 * and give at most one route between any two instructions. Two events then fix all that ran
 * between them, and nothing ran twice. An event whose edges keep that invariant is not needed. */
#ifndef CPYTHON_FLOW_H
#define CPYTHON_FLOW_H

#include "internals.h"

#define NO_INSTRUCTION UINT32_MAX

enum edge { NEXT, TARGET, EDGES };

/* The ways out of an opcode: to the next instruction, and to the target of its jump. */
enum { ABSENT, LOUD, SILENT };

struct exits {
    uint8_t next;
    uint8_t target;
    bool backward;
};

struct exits flow_exits(uint8_t opcode);

struct instruction {
    uint32_t unit; /* its offset, in code units */
    uint32_t argument;
    uint32_t successors[EDGES];
    uint8_t opcode; /* the generic one */
    bool silent[EDGES];
    bool is_target;
};

struct flow {
    struct instruction *instructions;
    uint32_t count;
};

/* Instructions in the order that they ran. Valid until the next search. */
struct route {
    const uint32_t *instructions;
    uint32_t length;
};

/* `bytecode` is as co_code gives it. */
bool flow_read(struct flow *flow, const uint8_t *bytecode, uint32_t units);

/* The instruction that covers a code unit, with its cache. */
uint32_t flow_find(const struct flow *flow, uint32_t unit);

static inline uint8_t flow_opcode_at(const struct flow *flow, uint32_t unit) {
    return flow->instructions[flow_find(flow, unit)].opcode;
}

/* The FOR_ITER of the innermost `for` whose body has the instruction, or NO_INSTRUCTION. */
uint32_t flow_for_loop_around(const struct flow *flow, uint32_t instruction);

/* Whether a loop of any kind has it. */
bool flow_is_in_loop(const struct flow *flow, uint32_t instruction);

/* The silent route from one instruction to another, both included. Empty if there is none. */
struct route flow_route(const struct flow *flow, uint32_t first, uint32_t last);

/* Makes all of an instruction's edges silent if that keeps the invariant, and says if it did. */
bool flow_silence(struct flow *flow, uint32_t instruction);

#endif
