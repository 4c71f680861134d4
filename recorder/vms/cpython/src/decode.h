/* Tells which instruction is at an offset in a code object, on which line, and how deep the operand
 * stack is there. It needs no GIL and no preparation, so a signal handler can ask about any code.
 *
 * The first question about a code object decodes all of it, and later ones take constant time. */
#ifndef CPYTHON_DECODE_H
#define CPYTHON_DECODE_H

#include "guarded.h"

enum { UNKNOWN_DEPTH = -1 };

struct decoded {
    uint32_t unit; /* where the instruction starts */
    uint32_t argument;
    uint32_t line;  /* 0 if it has none */
    int32_t depth;  /* of the operand stack, before it runs */
    uint8_t opcode; /* the generic one, or CACHE if it is not known */
};

/* `unit` may be within the instruction's inline cache. Returns false if the code is torn. */
bool decode_at(struct guard *guard, PyCodeObject *code, uint32_t unit, struct decoded *decoded);

/* Its line alone, or 0, for code that is known to be alive. */
static inline uint32_t decode_line(PyCodeObject *code, uint32_t unit) {
    struct decoded decoded;
    return decode_at(NULL, code, unit, &decoded) ? decoded.line : 0;
}

/* The name that an instruction loads or stores, borrowed, or NULL. */
PyObject *decoded_name(struct guard *guard, const PyCodeObject *code, uint8_t opcode,
                       uint32_t argument);

/* The thing that a frame is calling, if it is at a call. It may be stale, or NULL. */
PyObject *decoded_callable(struct guard *guard, const vm_frame *frame, const PyCodeObject *code,
                           const struct decoded *decoded);

/* The depth of the lowest operand that an instruction replaces with its result. */
int64_t decoded_result_depth(const struct decoded *decoded);

static inline bool decoded_is_subscript(const struct decoded *decoded) {
#if PYTHON_AT_LEAST(14)
    return decoded->opcode == BINARY_OP && decoded->argument == NB_SUBSCR;
#else
    return decoded->opcode == BINARY_SUBSCR;
#endif
}

/* A thread that was decoding at the fork does not exist in the child. */
void decode_after_fork(void);

#endif
