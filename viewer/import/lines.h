/* Reads a log a line at a time, from a file or a pipe, in fixed memory. */
#ifndef VIEWER_IMPORT_LINES_H
#define VIEWER_IMPORT_LINES_H

#include "format/event.h"
#include "viewer/base/input.h"

enum { LINES_MAX_BYTES = TRACE_MAX_NAME };

/* Zero it and set `input`. */
struct lines {
    struct input *input;
    uint64_t too_long;
    size_t start;
    size_t end;
    bool exhausted;
    char bytes[4 * LINES_MAX_BYTES];
};

/* The next line that is not blank, without a byte order mark or trailing space. It lasts until the
 * next call. Lines longer than LINES_MAX_BYTES are only counted. */
bool lines_next(struct lines *lines, struct trace_text *line);

#endif
