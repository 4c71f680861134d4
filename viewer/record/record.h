/* Runs a command, and gathers what each of its processes recorded into one trace. */
#ifndef VIEWER_RECORD_RECORD_H
#define VIEWER_RECORD_RECORD_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct recorded {
    int status; /* the command's, as a shell would give it */
    unsigned processes;
    char *problem; /* why a part or all is missing, or NULL if none is; the caller frees it */
};

/* `vm` is NULL to tell it from the command. False if the command was not run. */
bool record_command(char *const *command, const char *vm, FILE *trace, struct recorded *recorded,
                    GError **error);

#endif
