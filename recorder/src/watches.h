/* Counts kept at fixed addresses: the VM's own variables, and those made for compiled code. */
#ifndef RECORDER_WATCHES_H
#define RECORDER_WATCHES_H

#include <stdbool.h>
#include <stdint.h>

/* Adds what they have gained to their cells. */
void watches_harvest(void);
void watches_harvest_cell(uint32_t index);

/* In a forked child: what they hold now is the parent's. */
void watches_rebase(void);
bool watches_have_moved(void);

#endif
