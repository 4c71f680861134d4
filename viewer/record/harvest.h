/* Makes one trace of what the processes of a run left in its folder. */
#ifndef VIEWER_RECORD_HARVEST_H
#define VIEWER_RECORD_HARVEST_H

#include "viewer/import/importer.h"

struct harvest {
    const char *folder;
    GHashTable *in_use; /* paths that a living process has open; NULL if no process lives on */
    bool is_snapshot;   /* the recording is still running, so every file is in use */
    unsigned processes;
    char *problem; /* why a part or all is missing, or NULL if none is */
};

/* The paths of a folder's files with this ending, in the order in which their processes began. */
GPtrArray *files_in(const char *folder, const char *suffix);

/* Whether a process that outlived the command is still writing this file. */
bool harvest_is_in_use(const struct harvest *harvest, const char *path);

/* Imports the logs of one process, up to a NULL, as a trace in the folder. */
void harvest_import(struct harvest *harvest, const struct importer *importer,
                    const char *const *logs);

/* The same for each file with this ending. */
void harvest_import_each(struct harvest *harvest, const struct importer *importer,
                         const char *suffix);

/* Says what is left out of the trace. The first problem is the one that is shown. */
void harvest_note_problem(struct harvest *harvest, const char *problem);

/* Makes the folder, within a recording's, in which processes write their own traces. Any user who
 * is told its name may write there, as a server's workers give up root. To be freed. */
char *harvest_make_drop(const char *folder, GError **error);

/* Writes the account of the run, and then every trace that was left, one after another. */
void harvest_gather(struct harvest *harvest, FILE *trace);

bool file_has_bytes(const char *path);

#endif
