/* What this version of CPython says of its opcodes. */
#ifndef CPYTHON_OPCODES_H
#define CPYTHON_OPCODES_H

#include "internals.h"

/* Call this first. All the others are safe in a signal handler. */
void opcodes_start(void);

const char *opcode_name(uint8_t opcode);

/* The code units of inline cache after a generic opcode. */
uint32_t opcode_cache_size(uint8_t opcode);

/* Whether a generic opcode has specialised forms whose misses its inline cache counts. */
bool opcode_is_site(uint8_t opcode);

bool opcode_is_specialised(uint8_t opcode);

/* The generic form of a live opcode, or CACHE if it says nothing of the one that it replaced. */
uint8_t opcode_generic(uint8_t opcode);

/* These are about generic opcodes. Only 3.12 has branches that test truth themselves. */
bool opcode_is_call(uint8_t opcode);
bool opcode_tests_truth(uint8_t opcode);

#if HAS_JIT
const char *micro_op_name(uint16_t micro_op);

/* Whether a trace can go through this live opcode. */
bool opcode_can_be_compiled(uint8_t opcode);
#endif

/* Whether it can have a cause even on a version of CPython where it is not a site. */
bool opcode_may_be_costly(uint8_t opcode);

#endif
