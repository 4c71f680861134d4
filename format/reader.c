#include "format/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/decoder.h"
#include "format/schema.h"

enum { FIRST_READ_BYTES = 2 * 1024, READ_BYTES = 128 * 1024, ZONE_BYTES = 512 * 1024 };

struct trace_reader {
    int descriptor;
    uint64_t offset; /* in the file, of bytes[start] */
    uint64_t event_offset;
    size_t start;
    size_t end;
    size_t next_read; /* small after a seek, when one batch may be all that is wanted */
    struct trace_decoder decoder;
    char bytes[TRACE_MAX_EVENT_BYTES];
};

struct trace_reader *trace_reader_new(int descriptor) {
    struct trace_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    memset(reader, 0, offsetof(struct trace_reader, bytes));
    reader->descriptor = descriptor;
    reader->next_read = FIRST_READ_BYTES;
    if (msgpack_zone_init(&reader->decoder.zone, ZONE_BYTES))
        return reader;
    free(reader);
    return NULL;
}

void trace_reader_free(struct trace_reader *reader) {
    if (reader)
        msgpack_zone_destroy(&reader->decoder.zone);
    free(reader);
}

void trace_reader_skip_steps(struct trace_reader *reader) {
    reader->decoder.skips_steps = true;
}

void trace_reader_be_strict(struct trace_reader *reader) {
    reader->decoder.is_strict = true;
}

static enum trace_status refuse(struct trace_reader *reader, enum trace_status status,
                                const char *cause) {
    bool foreign = !reader->decoder.has_header && status != TRACE_UNREADABLE;
    trace_refuse(&reader->decoder, foreign ? TRACE_FOREIGN : status, "%s",
                 foreign ? "not a jitstat trace" : cause);
    return reader->decoder.status;
}

static enum trace_status refill(struct trace_reader *reader) {
    size_t held = reader->end - reader->start;
    memmove(reader->bytes, reader->bytes + reader->start, held);
    reader->start = 0;
    reader->end = held;
    size_t room = sizeof reader->bytes - held;
    if (room == 0)
        return refuse(reader, TRACE_DAMAGED, "an event is longer than 4 MiB");
    /* An event is parsed anew after each read, so the reads of a long one must double. */
    size_t wanted = held > reader->next_read ? held : reader->next_read;
    ssize_t got = 0;
    do {
        got = pread(reader->descriptor, reader->bytes + held, room < wanted ? room : wanted,
                    (off_t)(reader->offset + held));
    } while (got < 0 && errno == EINTR);
    if (got < 0)
        return refuse(reader, TRACE_UNREADABLE, strerror(errno));
    if (got == 0)
        return held > 0 ? TRACE_CUT : TRACE_NO_MORE;
    reader->end += (size_t)got;
    if (reader->next_read < READ_BYTES)
        reader->next_read *= 4;
    return TRACE_OK;
}

/* Whether the bytes held could be the start of a header: a short array, then the format's name. */
static bool may_be_header(const struct trace_reader *reader) {
    static const char name[] = "\xa7" TRACE_FORMAT_NAME;
    size_t compared = reader->end - 1 < strlen(name) ? reader->end - 1 : strlen(name);
    return (reader->bytes[0] & 0xf0) == 0x90 && memcmp(reader->bytes + 1, name, compared) == 0;
}

/* TRACE_CUT asks for more bytes. */
static enum trace_status decode(struct trace_reader *reader, struct trace_event *event,
                                size_t *size) {
    const char *bytes = reader->bytes + reader->start;
    size_t held = reader->end - reader->start;
    msgpack_zone_clear(&reader->decoder.zone);
    *size = trace_decode_batch(&reader->decoder, bytes, held, event);
    if (*size > 0)
        return TRACE_OK;
    /* Unlike msgpack_unpack_next, this reuses one zone for every event. */
    msgpack_object value;
    msgpack_unpack_return result = msgpack_unpack(bytes, held, size, &reader->decoder.zone, &value);
    if (result == MSGPACK_UNPACK_CONTINUE)
        return TRACE_CUT;
    /* An absurd array length or nesting shows as a lack of memory. */
    if (result != MSGPACK_UNPACK_SUCCESS && result != MSGPACK_UNPACK_EXTRA_BYTES)
        return refuse(reader, TRACE_DAMAGED, "not valid msgpack");
    return trace_decode(&reader->decoder, &value, event);
}

enum trace_status trace_read(struct trace_reader *reader, struct trace_event *event) {
    for (;;) {
        size_t size = 0;
        enum trace_status status = decode(reader, event, &size);
        if (status == TRACE_CUT) {
            status = refill(reader);
            if (status == TRACE_CUT && !reader->decoder.has_header && !may_be_header(reader))
                return refuse(reader, TRACE_FOREIGN, "");
            if (status == TRACE_OK)
                continue;
        }
        if (status != TRACE_OK)
            return status;
        reader->event_offset = reader->offset;
        reader->start += size;
        reader->offset += size;
        if (event->kind != TRACE_KINDS)
            return TRACE_OK;
    }
}

uint64_t trace_reader_offset(const struct trace_reader *reader) {
    return reader->offset;
}

uint64_t trace_reader_event_offset(const struct trace_reader *reader) {
    return reader->event_offset;
}

const char *trace_reader_problem(const struct trace_reader *reader) {
    return reader->decoder.problem;
}

const char *trace_reader_field(const struct trace_reader *reader) {
    return reader->decoder.field;
}

uint64_t trace_reader_take_skipped(struct trace_reader *reader) {
    uint64_t skipped = reader->decoder.skipped;
    reader->decoder.skipped = 0;
    return skipped;
}

void trace_reader_jump(struct trace_reader *reader, uint64_t offset) {
    if (offset >= reader->offset && offset - reader->offset <= reader->end - reader->start) {
        reader->start += offset - reader->offset;
    } else {
        reader->start = reader->end = 0;
        reader->next_read = FIRST_READ_BYTES;
    }
    reader->offset = offset;
}

void trace_reader_seek(struct trace_reader *reader, uint64_t offset) {
    trace_reader_jump(reader, offset);
    reader->decoder.has_header = true;
    for (int kind = 0; kind < TRACE_KINDS; kind++)
        reader->decoder.refs[kind] = trace_ref_limit(kind);
}
