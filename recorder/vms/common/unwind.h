/* Walks up the machine stack in a signal handler. libgcc's walker takes the loader's lock, and
 * would crash if the signal came in the middle of a longjmp. This one reads only the tables that
 * modules.h has listed, and the part of the stack that it is given. */
#ifndef ADAPTER_UNWIND_H
#define ADAPTER_UNWIND_H

#include <stdbool.h>

#include "recorder/vms/common/modules.h"

struct machine_frame {
    const char *pc; /* inside the running instruction; NULL on a processor that is not supported */
    const char *stack_pointer;
    const char *frame_pointer;
};

struct machine_function {
    const struct module *module; /* NULL for a JIT's code */
    const char *start;           /* NULL for code that has no unwind table */
    const uint8_t *table;
    bool has_cleanups; /* as Rust's functions often do, and C's do not */
};

struct machine_frame unwind_begin(const void *ucontext);
struct machine_function unwind_function_at(const void *pc);

enum unwind_result { UNWOUND, REACHED_LIMIT, UNWIND_FAILED };

/* Moves `frame`, which is in `function`, to its caller, unless its locals reach up to `limit`. */
enum unwind_result unwind_step(struct machine_frame *frame, struct machine_function function,
                               const char *limit);

#endif
