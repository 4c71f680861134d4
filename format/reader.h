/* Decodes a trace one event at a time. Every ref in an event that it returns has been defined. */
#ifndef FORMAT_READER_H
#define FORMAT_READER_H

#include "format/event.h"
#include "format/status.h"

struct trace_reader;

/* Reads a seekable descriptor, which stays the caller's. NULL when out of memory. */
struct trace_reader *trace_reader_new(int descriptor);
void trace_reader_free(struct trace_reader *reader);

/* Takes a field of the wrong type as damage, even where the field may be absent. */
void trace_reader_be_strict(struct trace_reader *reader);

/* Lets batches of spans come without their steps. */
void trace_reader_skip_steps(struct trace_reader *reader);

/* The event's texts and arrays are valid until the next call. Unknown kinds are passed over. */
enum trace_status trace_read(struct trace_reader *reader, struct trace_event *event);

/* Where the next event starts or, after a failure, the event at fault. */
uint64_t trace_reader_offset(const struct trace_reader *reader);

/* Where the event that was last returned starts. */
uint64_t trace_reader_event_offset(const struct trace_reader *reader);

/* The cause of the last status from TRACE_DAMAGED on, in words. */
const char *trace_reader_problem(const struct trace_reader *reader);

/* The field at fault, such as "site.line", or NULL if the problem lies in no one field. */
const char *trace_reader_field(const struct trace_reader *reader);

/* How many events, cells, steps and roles were of a later version, since this was last asked. */
uint64_t trace_reader_take_skipped(struct trace_reader *reader);

/* Moves to where another event starts. Refs are still checked against those read so far. */
void trace_reader_jump(struct trace_reader *reader, uint64_t offset);

/* Moves to a batch or a header that has been read before. Until the next header, refs are no
 * longer checked: the caller knows what was defined. */
void trace_reader_seek(struct trace_reader *reader, uint64_t offset);

#endif
