/* What this version of CPython says of its opcodes. */
#ifndef CPYTHON_OPCODES_H
#define CPYTHON_OPCODES_H

#include "internals.h"

const char *opcode_name(uint8_t opcode);

/* The code units of inline cache after a generic opcode. */
uint32_t opcode_cache_size(uint8_t opcode);

/* Whether a generic opcode has specialised forms whose misses its inline cache counts. */
bool opcode_is_site(uint8_t opcode);

bool opcode_is_specialised(uint8_t opcode);

#endif
