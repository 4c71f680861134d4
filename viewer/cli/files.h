/* The traces that a command reads, and the file that it writes. */
#ifndef VIEWER_CLI_FILES_H
#define VIEWER_CLI_FILES_H

#include "viewer/cli/options.h"

/* $JITSTAT_TRACE, unless it names a file for each process, or else trace.mp. */
const char *default_trace(void);

/* The traces that a command reads. Declare it with g_auto, and zero it. */
typedef struct inputs {
    GPtrArray *traces;    /* of struct source */
    GPtrArray *baselines; /* NULL without --baseline */
    struct model *model;
    struct model *baseline;
} command_inputs;

void inputs_clear(struct inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(command_inputs, inputs_clear)

/* Opens the operands, or else the default trace, and the baselines. With --follow, a recording that
 * is running comes before the file that it will replace. */
bool inputs_open(struct inputs *inputs, const struct options *options, GError **error);

/* The same, and loads the models. */
bool inputs_load(struct inputs *inputs, const struct options *options, unsigned needs,
                 GError **error);

/* Replays the window that the options select, and warns if it is incomplete. NULL on failure. */
struct model *load_traces(const struct options *options, GPtrArray *sources, unsigned needs,
                          const struct observer *observer, GError **error);

bool is_input(const char *path, const struct inputs *inputs);

/* Standard output for NULL or "-". Otherwise a temporary file, which output_close puts in place,
 * so a failure leaves the old file as it was. `inputs` may be NULL; none may be the output. */
FILE *output_open(const char *path, const struct inputs *inputs, GError **error);
bool output_close(FILE *out, const char *path, GError **error);
void output_abandon(FILE *out);

/* The same for a recording, which cannot be made again at will. Opening finds out at once if `path`
 * cannot be written. If closing fails, the trace is kept elsewhere, and the error says where. */
FILE *recording_open(const char *path, GError **error);
bool recording_close(FILE *trace, const char *path, GError **error);

#endif
