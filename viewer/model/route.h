/* Reads one file's events, and can skip most of a long process.
 *
 * Now and then the recorder writes the totals of all cells, and an index that lists the ranges of
 * the file which hold definitions and marks. A "leap" to an index reads only those ranges, then the
 * totals and the index, and goes on from there. Outside a leap, totals and indexes are skipped. */
#ifndef VIEWER_MODEL_ROUTE_H
#define VIEWER_MODEL_ROUTE_H

#include "format/reader.h"
#include "viewer/model/source.h"

struct route;

struct route *route_new(const struct source *source, GError **error);
void route_free(struct route *route);

/* The reader, to ask for its offset or its last problem. */
struct trace_reader *route_reader(const struct route *route);

enum trace_status route_read(struct route *route, struct trace_event *event);

/* Leaps to the last index, of the process whose header is at `header_at`, that has a time before
 * `time`. NULL if there is none ahead. The `ranges` of the result are no longer valid. */
const struct trace_index *route_leap(struct route *route, uint64_t header_at, uint64_t time);

/* The same, to the last index within the first `step` of `steps` equal parts of the process. */
const struct trace_index *route_hop(struct route *route, uint64_t header_at, unsigned step,
                                    unsigned steps);

bool route_has_index(struct route *route);

/* A failure while this holds may be the fault of an index, and not of the trace. */
bool route_is_leaping(const struct route *route);

#endif
