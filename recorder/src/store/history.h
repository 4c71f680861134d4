/* The events in each method's history that are waiting for a flush. */
#ifndef RECORDER_HISTORY_H
#define RECORDER_HISTORY_H

#include "format/writer.h"

/* `code` holds ids, and gets its time here. Its reason is copied, up to 256 bytes. */
void history_add(struct trace_code code);

/* Those of a method that is not in the trace yet go on waiting. */
void history_write(struct trace_writer *writer);

/* Call it once everything that is about to be removed is marked as retired. */
void history_drop_retired(void);

/* For a new trace. */
void history_restart(void);

#endif
