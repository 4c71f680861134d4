/* What a table of definitions needs: when two are the same, and how to keep one. */
#ifndef FORMAT_IDENTITY_H
#define FORMAT_IDENTITY_H

#include "format/event.h"

/* Both look only at the fields that the schema says identify a definition. */
uint64_t trace_event_hash(const struct trace_event *event);
bool trace_event_same(const struct trace_event *left, const struct trace_event *right);

/* A copy whose texts and lists are in `room`, which is zeroed, aligned for a pointer and of the
 * size that trace_event_room gives. Its texts are terminated. */
size_t trace_event_room(const struct trace_event *event);
struct trace_event trace_event_copy(const struct trace_event *event, void *room);

#endif
