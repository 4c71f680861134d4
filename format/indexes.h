/* Finds the index events of a trace without reading it through, by searching for their name. */
#ifndef FORMAT_INDEXES_H
#define FORMAT_INDEXES_H

#include "format/reader.h"

struct trace_prober {
    int descriptor;
    struct trace_reader *reader; /* on that descriptor, and for these searches alone */
};

/* An index, and where in the file it and its process start. Its ranges are the reader's. */
struct trace_found {
    uint64_t at;
    uint64_t header_at;
    struct trace_index index;
};

/* The one that starts exactly there. A name can hold the bytes of an index, so it must also lead
 * back to a header that agrees with it. */
bool trace_index_at(struct trace_prober prober, uint64_t at, struct trace_found *found);

/* The last that starts from `from` and before `to`. */
bool trace_last_index(struct trace_prober prober, uint64_t from, uint64_t to,
                      struct trace_found *found);

/* Of those of one process from `from` to its last, which is at `last`: the last whose time is
 * before `time`. */
bool trace_index_before(struct trace_prober prober, uint64_t from, uint64_t last, uint64_t time,
                        struct trace_found *found);

#endif
