/* What each VM's importer provides. */
#ifndef VIEWER_IMPORT_IMPORTER_H
#define VIEWER_IMPORT_IMPORTER_H

#include "viewer/import/output.h"

struct importer {
    const char *vm;
    const char *refusal; /* says what a file lacks, and how to get a log that has it */
    void *(*start)(struct output *output);
    /* False for a line that is not the VM's, or that is not understood. */
    bool (*read_line)(void *state, struct trace_text line);
    /* False if the log held nothing to import. */
    bool (*end_log)(void *state);
    /* Ends the last process and frees the state. Returns a list of what was imported. */
    char *(*finish)(void *state);
};

extern const struct importer hotspot_importer;
extern const struct importer moarvm_importer;
extern const struct importer spidermonkey_importer;

#endif
