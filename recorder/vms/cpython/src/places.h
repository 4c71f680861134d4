/* Tells what instruction is at a place in a code object, and how deep the operand stack is there.
 * It needs no GIL and no preparation, so that a signal handler can ask about any code. */
#ifndef CPYTHON_PLACES_H
#define CPYTHON_PLACES_H

#include "guarded.h"

enum { UNKNOWN_DEPTH = -1 };

struct place {
    uint32_t unit; /* where the instruction starts */
    uint32_t argument;
    uint32_t line;  /* 0 if it has none */
    int32_t depth;  /* of the operand stack, before it runs */
    uint8_t opcode; /* the generic one, or CACHE if another tool has hidden it */
};

/* `unit` may be within the instruction's inline cache. Returns false if the code is torn. */
bool place_find(struct guard *guard, PyCodeObject *code, uint32_t unit, struct place *place);

/* The name that an instruction loads or stores, borrowed, or NULL. */
PyObject *place_name(struct guard *guard, const PyCodeObject *code, uint8_t opcode,
                     uint32_t argument);

/* What a frame that is at a call has on its stack as the thing to call. It may be stale, or NULL.
 */
PyObject *place_callable(struct guard *guard, const vm_frame *frame, const struct place *place);

/* A thread that was in place_find is not in a forked child. */
void places_after_fork(void);

#endif
