/* Counts kept at fixed addresses: the VM's own variables, and those made for compiled code. */
#ifndef RECORDER_WATCHES_H
#define RECORDER_WATCHES_H

#include <stdbool.h>
#include <stdint.h>

/* Watching the same variable for the same cell again changes nothing. */
void watches_add(uint32_t cell, const void *variable, bool is_32_bit);
void watches_remove(const void *variable);

/* NULL on failure. */
uint64_t *watches_address(uint32_t cell);

/* Adds what they have gained to their cells. */
void watches_harvest(void);
void watches_harvest_cell(uint32_t index);

/* For a new trace: what they hold now is not part of it. */
void watches_rebase(void);
bool watches_have_moved(void);

#endif
