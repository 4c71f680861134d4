/* Records a command or a running process, and gathers what each process wrote into one trace. */
#ifndef VIEWER_RECORD_RECORD_H
#define VIEWER_RECORD_RECORD_H

#include "viewer/record/vm.h"

struct recording {
    const struct vm *vm; /* NULL for a program that is linked with libjitstat */
    FILE *trace;
    const char *path; /* where the trace will be put; NULL if it is not to be kept */

    /* The results. */
    int status;       /* the command's, as a shell would give it */
    uint64_t elapsed; /* 0 if the command was not run */
    uint64_t cpu;
    unsigned processes;
    char *problem; /* why a part or all is missing, or NULL if none is; the caller frees it */
};

/* `launch` lacks only its folder. False if the command was not run. */
bool record_command(struct recording *recording, struct launch *launch, GError **error);

/* `attachment` lacks only its folder. */
bool record_process(struct recording *recording, struct attachment attachment, GError **error);

/* Writes what the processes of a running recording have recorded so far. */
bool record_snapshot(const char *folder, const struct vm *vm, FILE *trace);

#endif
