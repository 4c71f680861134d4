/* A file in memory, with a writer and a reader on it. */
#ifndef TESTS_FORMAT_FIXTURE_H
#define TESTS_FORMAT_FIXTURE_H

#include <criterion/criterion.h>

#include "format/reader.h"
#include "format/writer.h"

extern int file;
extern struct trace_writer writer;
extern struct trace_reader *reader;

void fixture_start(void);
void fixture_end(void);

#define WRITE(...) trace_write(&writer, &(struct trace_event){__VA_ARGS__})
#define TEXT(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

/* Appends bytes that are already msgpack, after all that the writer holds. */
#define RAW(literal) append_raw(literal, sizeof(literal) - 1)
void append_raw(const char *bytes, size_t size);

/* A header, phases 1 to 3, thread 1 and counters 1 to 3. */
void write_preamble(void);

/* Flushes the writer and starts a new reader. Returns the size of the file. */
uint64_t start_reading(void);

/* The next event of this kind, which must exist. */
struct trace_event next_event(enum trace_kind kind);

/* Reads on to the first status that is not TRACE_OK. */
enum trace_status read_to_end(void);

bool text_is(struct trace_text text, const char *expected);

#endif
