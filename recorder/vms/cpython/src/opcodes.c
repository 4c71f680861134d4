#include "opcodes.h"

/* CPython does not export these tables, but its headers define them on request. Importing the
 * opcode module instead would take that import away from the program. */
#if PYTHON_AT_LEAST(13)
#define NEED_OPCODE_METADATA
#include <internal/pycore_opcode_metadata.h>
#else
#define NEED_OPCODE_TABLES
#ifndef Py_DEBUG
#define Py_DEBUG /* 3.12 keeps the names behind it */
#endif
#include <internal/pycore_opcode.h>
#endif

const char *opcode_name(uint8_t opcode) {
    return _PyOpcode_OpName[opcode];
}

uint32_t opcode_cache_size(uint8_t opcode) {
    return _PyOpcode_Caches[opcode];
}

bool opcode_is_specialised(uint8_t opcode) {
    return opcode < MIN_INSTRUMENTED_OPCODE && _PyOpcode_Deopt[opcode] != opcode;
}

/* Monitoring replaces these with forms of its own, so their state says nothing of the program. */
static bool is_monitored(uint8_t opcode) {
    return opcode == RESUME || opcode == JUMP_BACKWARD ||
           (opcode == FOR_ITER && !PYTHON_AT_LEAST(14));
}

bool opcode_is_site(uint8_t opcode) {
    static bool has_family[UINT8_MAX + 1];
    if (!has_family[LOAD_ATTR])
        for (int other = 0; other <= UINT8_MAX; other++)
            has_family[_PyOpcode_Deopt[other]] |= opcode_is_specialised((uint8_t)other);
    return has_family[opcode] && _PyOpcode_Caches[opcode] > 0 && !is_monitored(opcode);
}
