/* The machine code that is loaded, listed ahead of time so that a signal handler need not ask the
 * loader, which takes a lock. */
#ifndef ADAPTER_MODULES_H
#define ADAPTER_MODULES_H

#include <stdint.h>

struct module {
    const char *path; /* "" for the program itself */
    uintptr_t start;
    uintptr_t size;
    const uint8_t *unwind_index; /* its .eh_frame_hdr; NULL if it may be unloaded at any time */
};

/* Lists what has been loaded since the last call, which costs little if nothing has. What the first
 * call finds stays loaded for good, so only that has unwind tables. Calls must not overlap, and the
 * later ones suit a chore. */
void modules_update(void);

/* NULL for a JIT's code, or a library that is not listed yet. Safe in a signal handler. */
const struct module *modules_find(const void *pc);

#endif
