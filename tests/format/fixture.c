#include "tests/format/fixture.h"

#include <sys/mman.h>
#include <unistd.h>

int file;
struct trace_writer writer;
struct trace_reader *reader;

static bool to_file(void *context, const char *bytes, size_t size) {
    (void)context;
    return write(file, bytes, size) == (ssize_t)size;
}

void fixture_start(void) {
    file = memfd_create("trace", 0);
    cr_assert_geq(file, 0);
    trace_writer_init(&writer, to_file, NULL);
}

void fixture_end(void) {
    trace_reader_free(reader);
    reader = NULL;
    close(file);
}

void append_raw(const char *bytes, size_t size) {
    cr_assert(trace_writer_flush(&writer) && to_file(NULL, bytes, size));
}

void write_preamble(void) {
    WRITE(.kind = TRACE_HEADER);
    WRITE(.kind = TRACE_THREAD, .ref = 1);
    for (uint32_t ref = 1; ref <= 3; ref++) {
        WRITE(.kind = TRACE_PHASE, .ref = ref);
        WRITE(.kind = TRACE_CELL, .ref = ref);
    }
}

uint64_t start_reading(void) {
    cr_assert(trace_writer_flush(&writer));
    trace_reader_free(reader);
    reader = trace_reader_new(file);
    return (uint64_t)lseek(file, 0, SEEK_END);
}

struct trace_event next_event(enum trace_kind kind) {
    struct trace_event event;
    do {
        enum trace_status status = trace_read(reader, &event);
        cr_assert_eq(status, TRACE_OK, "status %d: %s", status, trace_reader_problem(reader));
    } while (event.kind != kind);
    return event;
}

enum trace_status read_to_end(void) {
    struct trace_event event;
    enum trace_status status = TRACE_OK;
    while (status == TRACE_OK)
        status = trace_read(reader, &event);
    return status;
}

bool text_is(struct trace_text text, const char *expected) {
    return text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}
