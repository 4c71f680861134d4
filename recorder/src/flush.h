/* Moves what the threads have recorded into the trace. Nothing here allocates or frees. */
#ifndef RECORDER_FLUSH_H
#define RECORDER_FLUSH_H

#include "format/writer.h"

/* Lends the writer, with all definitions written. NULL if it is out already, which means that this
 * thread crashed while writing. */
struct trace_writer *flush_borrow_writer(void);
void flush_return_writer(void);

/* Returns the processor time in nanoseconds that the cells took, which grows with their number. */
uint64_t flush_all(void);

/* Flushes, and says when the process was last alive. */
void flush_in_crash(void);

void flush_and_mark(struct trace_text name);

/* Flushes, and marks the trace complete. */
void flush_last(void);

/* In a forked child, whose trace starts empty. */
void flush_restart(void);

#endif
