/* Sum cells: gathers what each thread has counted, and writes what has changed.
 * A cell's index is its ref plus 1, which leaves 0 and 1 as the sinks of zeroed handles. */
#ifndef RECORDER_CELLS_H
#define RECORDER_CELLS_H

#include "format/catalog.h"
#include "recorder/src/threads.h"

static inline uint32_t cell_index(uint32_t ref) {
    return ref + 1;
}

/* Makes room for a cell, and remembers the definition that it came from. */
bool cells_adopt(uint32_t index, struct trace_entry *definition);

/* NULL for a sink or an index that was never given out. */
struct trace_entry *cells_definition(uint32_t index);

void cells_add(uint32_t index, uint64_t amount);

/* Takes in what a thread has counted since its last harvest. It never writes the thread's cells. */
void cells_harvest(struct thread *thread);

/* The count since the last reset, but for what watches have gained since their harvest. */
uint64_t cells_read(uint32_t index);
void cells_reset_readings(void);

/* Returns whether any cell had changed. */
bool cells_write(struct trace_writer *writer, uint64_t time);

void cells_forget_counts(void);

#endif
