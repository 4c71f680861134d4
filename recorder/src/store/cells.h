/* Sum cells: gathers what each thread has counted, and writes what has changed. A cell's index is
 * its handle and its place in each thread's block. 0 and 1 are the sinks of zeroed handles. */
#ifndef RECORDER_CELLS_H
#define RECORDER_CELLS_H

#include "format/writer.h"
#include "recorder/src/store/threads.h"

enum { SINKS = 2 };

struct definition;

/* Takes `width` cells side by side, 1 or 2, and gives the first one's index, or 0 on failure. Only
 * cells that belong to code take an index that retired code has given back. */
uint32_t cells_take(struct definition *definition, uint32_t width, bool belongs_to_code,
                    enum trace_combine combine);
void cells_give_back(uint32_t index, uint32_t width);

/* NULL for a sink, or an index that is not in use. */
struct definition *cells_definition(uint32_t index);

/* The cell's number in the trace. Until it has one, which is 0, its count waits. */
void cells_set_ref(uint32_t index, uint32_t ref);
uint32_t cells_ref(uint32_t index);

/* Only a sum or a balance takes an amount. A balance reads it as signed. */
void cells_add(uint32_t index, uint64_t amount);

/* What has been harvested and not yet written. */
uint64_t cells_unwritten(uint32_t index);
void cells_move(uint32_t from, uint32_t to);

/* Takes in what a thread has counted since its last harvest. It never writes the thread's cells. */
void cells_harvest(struct thread *thread);

/* Lets the calling thread count this cell inline from now on. */
void cells_reach(struct thread *thread, uint32_t index);

/* The count since the last reset, but for what watches have gained since their harvest. */
uint64_t cells_read(uint32_t index);
void cells_reset_readings(void);

/* Returns whether any cell was written. */
bool cells_write(struct trace_writer *writer, uint64_t time);

/* For a new trace: drops every count and every ref. */
void cells_restart(void);

#endif
