/* The sampled allocations that have not been freed. */
#ifndef RECORDER_BLOCKS_H
#define RECORDER_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

/* These three need no lock, and neither lock nor allocate. The first gives the block's number, or 0
 * if there is no room. */
uint32_t blocks_add(const void *address);
void blocks_free(const void *address);
bool blocks_are_many(void);

/* Says which cell has the block's bytes. With cell 0, they were lost. Needs no lock for that. */
void blocks_place(uint32_t block, uint32_t cell, uint64_t bytes);

/* Takes the bytes of freed blocks off their cells. */
void blocks_settle(void);

/* For a new trace, in which no earlier block is live. */
void blocks_restart(void);

#endif
