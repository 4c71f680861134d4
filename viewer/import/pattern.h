/* Takes a line of a log apart, in time linear in its length and in any locale. */
#ifndef VIEWER_IMPORT_PATTERN_H
#define VIEWER_IMPORT_PATTERN_H

#include "format/event.h"

#define PATTERN_MAX_NUMBER (UINT64_C(1) << 60)

/* Whether all of `text` fits the pattern. These fields each store through a pointer:
 *
 *   %u  uint64_t           digits
 *   %f  uint64_t           a decimal number, in millionths: milliseconds become nanoseconds
 *   %s  struct trace_text  up to the first occurrence of the pattern's next literal part, or up to
 *                          its last occurrence where that part ends the pattern
 *   %*                     the same, not stored
 *
 * A number past PATTERN_MAX_NUMBER does not fit. A failed match may have stored some fields. */
bool match(struct trace_text text, const char *pattern, ...);

static inline bool text_is(struct trace_text text, const char *string) {
    return text.size == strlen(string) && memcmp(text.data, string, text.size) == 0;
}

/* Removes the spaces and tabs at the start, and returns how many there were. */
size_t take_indent(struct trace_text *text);

#endif
