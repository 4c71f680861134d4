/* Reports what CPython's three allocators and numpy's hand out, by wrapping each of them. */
#ifndef CPYTHON_ALLOCATIONS_H
#define CPYTHON_ALLOCATIONS_H

#include "internals.h"

void allocations_start(void);
void allocations_stop(void);

/* Wraps numpy's allocator once numpy is there, and keeps the wrappers when tracemalloc stops. */
void allocations_look_for_libraries(void);

/* Reports the block that is being held back, if any. Call it before code dies. */
void allocations_catch_up(void);

#endif
