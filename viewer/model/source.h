/* A trace to read. What comes through a pipe is spooled to a temporary file, to be read again. */
#ifndef VIEWER_MODEL_SOURCE_H
#define VIEWER_MODEL_SOURCE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct source {
    char *path;
    const char *name; /* for messages */
    int pipe;         /* -1 for a file, and once the pipe has ended */
    int spool;        /* -1 for a file */
    struct stat opened;
    char head[64]; /* a header starts with the pid and start time, which tell two runs apart */
    size_t head_size;
};

/* "-" is standard input. */
struct source *source_new(const char *path, GError **error);
void source_free(gpointer data);

/* A new descriptor for the caller to close, or -1. Files are not held open: there may be many. */
int source_open(const struct source *source, GError **error);

uint64_t source_size(const struct source *source);

/* Spools one read's worth, waiting for it if need be. */
bool source_pump(struct source *source, GError **error);

/* Whether the path holds another run than it did at the last call. */
bool source_was_replaced(struct source *source);

#endif
