/* Counts and changes of compiled code that a log gives one at a time, and in no strict order.
 *
 * Counts are added up into flushes as far apart as the recorder's. Of a method's history, the first
 * and the latest events are kept. Both take memory that does not grow with the log's length. */
#ifndef VIEWER_IMPORT_GATHERED_H
#define VIEWER_IMPORT_GATHERED_H

#include "viewer/import/output.h"

enum { FLUSH_NS = 100 * 1000 * 1000 };

void output_add(struct output *output, uint64_t time, const struct trace_cell *cell,
                uint64_t amount);

/* One sample of a stack. `nanoseconds` is 0 where the VM cannot say what a sample stands for. */
void output_sample(struct output *output, uint64_t time, struct trace_cell place,
                   uint64_t nanoseconds);

/* An event in a method's history, and its cells. An abort needs a site. */
void output_code(struct output *output, struct trace_code code);

/* The rest is for output.c. */
struct gathered *gathered_new(void);
void gathered_free(struct gathered *gathered);

/* Writes and forgets all that is held, with no flush later than `end`. */
void gathered_write(struct output *output, uint64_t end);

#endif
