/* Memory from libc, since a VM's own allocator may start a collection or raise an exception.
 * On failure these warn once and give NULL, and the caller leaves something out. */
#ifndef ADAPTER_MEMORY_H
#define ADAPTER_MEMORY_H

#include <stddef.h>

/* Zeroed memory, for free(). */
void *allocate(size_t size);

/* Makes room for one more item in a list, and returns the list. */
void *make_room(void *items, size_t count, size_t *capacity, size_t item_size);

#endif
