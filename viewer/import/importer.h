/* What each VM's importer provides. */
#ifndef VIEWER_IMPORT_IMPORTER_H
#define VIEWER_IMPORT_IMPORTER_H

#include <glib.h>
#include <stdio.h>

#include "format/event.h"

struct output;

struct importer {
    const char *name;    /* as --import takes it */
    const char *refusal; /* says what a file lacks, and how to get a log that has it */
    const char *piece;   /* the noun for what it skips, such as "line" */
    const char *early;   /* logs with this in their names are read before others; may be NULL */
    void *(*start)(struct output *output);

    /* An importer has one of these two. read_line is false for a line that is not the VM's, or that
     * is not understood. read_bytes gets a log in parts of any size, and counts what it skips in
     * the output. */
    bool (*read_line)(void *state, struct trace_text line);
    void (*read_bytes)(void *state, const char *bytes, size_t size);

    /* False if the log held nothing to import. */
    bool (*end_log)(void *state);
    /* Ends the last process and frees the state. Returns a list of what was imported. */
    char *(*finish)(void *state);
};

#endif
