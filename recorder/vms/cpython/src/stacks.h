/* Turns a thread's Python frames into the stack of a sample. All of it is safe in a signal handler.
 */
#ifndef CPYTHON_STACKS_H
#define CPYTHON_STACKS_H

#include "decode.h"
#include "jitstat.h"
#include "trails.h"

/* Set `sample`, and `trail` if there is one, and zero the rest. */
struct walk {
    jitstat_sample *sample;
    struct trail *trail;
    struct guard guard;
    bool is_in_callee;    /* set by the walk: the innermost frame is in a call of C */
    char callee[128];     /* and the name of that function */
    bool is_under_python; /* the frame that comes next has called the one before directly */
};

/* A frame with no unit, such as "(garbage collection)". */
void stack_push_name(jitstat_sample *sample, const char *name);

/* One frame at this instruction. False if the code is torn. */
bool stack_push_code(struct walk *walk, PyCodeObject *code, uint32_t unit);

/* All of a thread's frames. False if they could not be read. */
bool stack_push_thread(struct walk *walk, PyThreadState *thread);

/* The instruction that a frame is at, or false if it has yet to reach its first line. */
bool frame_unit(struct guard *guard, const vm_frame *frame, const PyCodeObject *code,
                uint32_t *unit);

#endif
