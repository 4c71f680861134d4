/* A trace to read. One that comes through a pipe, is compressed, or is still being recorded is
 * spooled to a temporary file, which can be read again. */
#ifndef VIEWER_MODEL_SOURCE_H
#define VIEWER_MODEL_SOURCE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Gives a nameless file with what a running recording to `path` has so far, or -1 if none runs. */
typedef int source_snapshot(const char *path);

struct source {
    char *path;
    const char *name; /* for messages */
    int pipe;         /* -1 for a file, and once the pipe has ended */
    int spool;        /* -1 for a file */
    struct stat opened;
    char head[64]; /* a header starts with the pid and start time, which tell two runs apart */
    size_t head_size;
    source_snapshot *snapshot; /* NULL unless it is still being recorded */
    gint64 next_snapshot;
};

/* "-" is standard input. */
struct source *source_new(const char *path, GError **error);

/* NULL unless a recording to `path` is running. The source becomes the file once that is written.
 */
struct source *source_new_running(const char *path, source_snapshot *snapshot);

void source_free(gpointer data);

/* A new descriptor for the caller to close, or -1. Files are not held open: there may be many. */
int source_open(const struct source *source, GError **error);

uint64_t source_size(const struct source *source);

/* Spools one read's worth, waiting for it if need be. */
bool source_pump(struct source *source, GError **error);

/* Whether it must be read again from its start, as when the path now holds another run. */
bool source_was_replaced(struct source *source);

#endif
