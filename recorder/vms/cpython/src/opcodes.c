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

#if HAS_JIT
#include <internal/pycore_uop_metadata.h>

const char *micro_op_name(uint16_t micro_op) {
    bool is_known = micro_op < sizeof _PyOpcode_uop_name / sizeof *_PyOpcode_uop_name &&
                    _PyOpcode_uop_name[micro_op];
    return is_known ? _PyOpcode_uop_name[micro_op] : "";
}

/* The JIT follows jumps itself. 3.14 has micro-ops for entering a generator, but stops there. */
bool opcode_can_be_compiled(uint8_t opcode) {
    if (opcode == FOR_ITER_GEN || opcode == SEND_GEN)
        return PYTHON_AT_LEAST(15);
    uint8_t generic = _PyOpcode_Deopt[opcode];
    return _PyOpcode_macro_expansion[opcode].nuops > 0 || OPCODE_HAS_JUMP(opcode) ||
           generic == EXTENDED_ARG || generic == ENTER_EXECUTOR || generic == RESUME ||
           generic == RAISE_VARARGS || generic == RERAISE || opcode >= MIN_INSTRUMENTED_OPCODE;
}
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

static bool has_family[UINT8_MAX + 1];
static uint8_t generic_forms[UINT8_MAX + 1];

/* Monitoring's form of X is named INSTRUMENTED_X. */
static uint8_t without_monitoring(int opcode) {
    static const char prefix[] = "INSTRUMENTED_";
    const char *name = _PyOpcode_OpName[opcode];
    if (!name || strncmp(name, prefix, strlen(prefix)) != 0)
        return CACHE;
    for (int plain = 0; plain < MIN_INSTRUMENTED_OPCODE; plain++)
        if (_PyOpcode_OpName[plain] && strcmp(_PyOpcode_OpName[plain], name + strlen(prefix)) == 0)
            return (uint8_t)plain;
    return CACHE;
}

void opcodes_start(void) {
    for (int opcode = 0; opcode <= UINT8_MAX; opcode++) {
        has_family[_PyOpcode_Deopt[opcode]] |= opcode_is_specialised((uint8_t)opcode);
        generic_forms[opcode] =
            opcode < MIN_INSTRUMENTED_OPCODE ? _PyOpcode_Deopt[opcode] : without_monitoring(opcode);
    }
#ifdef ENTER_EXECUTOR
    generic_forms[ENTER_EXECUTOR] = CACHE;
#endif
}

bool opcode_is_site(uint8_t opcode) {
    return has_family[opcode] && _PyOpcode_Caches[opcode] > 0 && !is_monitored(opcode);
}

uint8_t opcode_generic(uint8_t opcode) {
    return generic_forms[opcode];
}

bool opcode_is_call(uint8_t opcode) {
#ifdef CALL_KW
    if (opcode == CALL_KW)
        return true;
#endif
    return opcode == CALL || opcode == CALL_FUNCTION_EX;
}

bool opcode_tests_truth(uint8_t opcode) {
#ifdef TO_BOOL
    return opcode == TO_BOOL;
#else
    return opcode == POP_JUMP_IF_FALSE || opcode == POP_JUMP_IF_TRUE || opcode == UNARY_NOT;
#endif
}

bool opcode_may_be_costly(uint8_t opcode) {
    return opcode_is_call(opcode) || opcode_tests_truth(opcode) || opcode == CONTAINS_OP ||
           opcode == MAKE_FUNCTION || opcode == DELETE_GLOBAL;
}
