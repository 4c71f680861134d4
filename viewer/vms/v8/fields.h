/* Takes a line of V8's log apart. Commas part its fields, and text within one is escaped. */
#ifndef VIEWER_VMS_V8_FIELDS_H
#define VIEWER_VMS_V8_FIELDS_H

#include "viewer/base/hash.h"
#include "viewer/import/pattern.h"

/* Each takes the next field off `rest`. Past the last field there is only empty text. */
struct trace_text take_field(struct trace_text *rest);
bool take_decimal(struct trace_text *rest, uint64_t *number);
bool take_address(struct trace_text *rest, uint64_t *address);

/* So many fields of the companion's, which are written as addresses are. */
bool take_numbers(struct trace_text *rest, uint64_t *numbers, int count);

/* Takes the digits at the start of `rest`, and nothing else. False if there are none. */
bool take_digits(struct trace_text *rest, uint64_t *number);
bool take_hex(struct trace_text *rest, uint64_t *address);

static inline bool starts_with(struct trace_text text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

static inline bool contains(struct trace_text text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part));
}

static inline struct trace_text text_after(struct trace_text text, size_t size) {
    return (struct trace_text){text.data + size, text.size - size};
}

/* Appends the text as UTF-8. */
void append_unescaped(GString *out, struct trace_text text);

/* The same as a new string, cut to the limit on names. */
char *unescaped(struct trace_text text);

#endif
