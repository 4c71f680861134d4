#include "viewer/import/lines.h"

static void refill(struct lines *lines) {
    memmove(lines->bytes, lines->bytes + lines->start, lines->end - lines->start);
    lines->end -= lines->start;
    lines->start = 0;
    size_t size =
        input_read(lines->input, lines->bytes + lines->end, sizeof lines->bytes - lines->end);
    lines->exhausted = size == 0;
    lines->end += size;
}

/* CR or LF. It looks a little way ahead at a time, since a file may have none of one of them. */
static const char *find_line_end(const char *at, size_t size) {
    for (size_t part = 0; size > 0; at += part, size -= part) {
        part = MIN(size, 512);
        const char *feed = memchr(at, '\n', part);
        const char *carriage = memchr(at, '\r', feed ? (size_t)(feed - at) : part);
        if (carriage || feed)
            return carriage ? carriage : feed;
    }
    return NULL;
}

/* Of a line that is too long, it keeps only enough to show that. */
static bool next_raw_line(struct lines *lines, struct trace_text *line) {
    for (size_t searched = 0;; refill(lines)) {
        const char *start = lines->bytes + lines->start;
        size_t size = lines->end - lines->start;
        const char *newline = find_line_end(start + searched, size - searched);
        if (newline || lines->exhausted) {
            *line = (struct trace_text){start, newline ? (size_t)(newline - start) : size};
            lines->start += line->size + (newline != NULL);
            return size > 0;
        }
        searched = MIN(size, LINES_MAX_BYTES + 1);
        lines->end = lines->start + searched;
    }
}

bool lines_next(struct lines *lines, struct trace_text *line) {
    static const char mark[] = "\xef\xbb\xbf";
    const size_t mark_size = sizeof mark - 1;
    while (next_raw_line(lines, line)) {
        if (line->size > LINES_MAX_BYTES) {
            lines->too_long++;
            continue;
        }
        if (line->size >= mark_size && memcmp(line->data, mark, mark_size) == 0)
            *line = (struct trace_text){line->data + mark_size, line->size - mark_size};
        while (line->size > 0 && g_ascii_isspace(line->data[line->size - 1]))
            line->size--;
        if (line->size > 0)
            return true;
    }
    return false;
}
