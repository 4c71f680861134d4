#include "format/indexes.h"

#include <unistd.h>

/* An array of nine, the kind, and the name. */
static const char opening[] = "\x99\x15\xad" TRACE_INDEX_NAME;
enum { OPENING_BYTES = sizeof opening - 1, BLOCK_BYTES = 32 * 1024 };
_Static_assert(TRACE_INDEX == 0x15 && sizeof TRACE_INDEX_NAME - 1 == 0x0d, "the opening's bytes");

static bool read_at(struct trace_prober prober, uint64_t at, enum trace_kind kind,
                    struct trace_event *event) {
    trace_reader_seek(prober.reader, at);
    return trace_read(prober.reader, event) == TRACE_OK && event->kind == kind &&
           trace_reader_event_offset(prober.reader) == at;
}

bool trace_index_at(struct trace_prober prober, uint64_t at, struct trace_found *found) {
    struct trace_event index;
    struct trace_event header;
    if (!read_at(prober, at, TRACE_INDEX, &index) || index.index.offset > at ||
        index.index.totals_offset > index.index.offset ||
        index.index.earlier_offset >= index.index.offset)
        return false;
    uint64_t header_at = at - index.index.offset;
    if (!read_at(prober, header_at, TRACE_HEADER, &header) ||
        header.header.start_unix_ns != index.index.start_unix_ns ||
        !read_at(prober, at, TRACE_INDEX, &index))
        return false;
    *found = (struct trace_found){at, header_at, index.index};
    return true;
}

static const char *last_opening(const char *bytes, size_t size) {
    const char *last = NULL;
    for (const char *at = bytes;
         (at = memmem(at, size - (size_t)(at - bytes), opening, OPENING_BYTES)); at++)
        last = at;
    return last;
}

bool trace_last_index(struct trace_prober prober, uint64_t from, uint64_t to,
                      struct trace_found *found) {
    char block[BLOCK_BYTES + OPENING_BYTES - 1];
    while (to > from) {
        uint64_t start = to - from > BLOCK_BYTES ? to - BLOCK_BYTES : from;
        ssize_t size =
            pread(prober.descriptor, block, to - start + OPENING_BYTES - 1, (off_t)start);
        const char *last = size > 0 ? last_opening(block, (size_t)size) : NULL;
        to = start + (last ? (uint64_t)(last - block) : 0);
        if (last && trace_index_at(prober, to, found))
            return true;
    }
    return false;
}

/* Bisects the bytes. Every index before `low` is early enough, and none from `high` on. */
bool trace_index_before(struct trace_prober prober, uint64_t from, uint64_t last, uint64_t time,
                        struct trace_found *found) {
    if (trace_index_at(prober, last, found) && found->index.time < time)
        return true;
    uint64_t best = 0;
    for (uint64_t low = from, high = last; low < high;) {
        uint64_t middle = high - low > BLOCK_BYTES ? low + (high - low) / 2 : high;
        bool has_one = trace_last_index(prober, low, middle, found);
        if (has_one && found->index.time >= time) {
            high = found->at;
        } else {
            best = has_one ? found->at : best;
            low = middle;
        }
    }
    return best > 0 && trace_index_at(prober, best, found);
}
