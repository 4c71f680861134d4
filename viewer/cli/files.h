/* The traces that a command reads, and the file that it writes. */
#ifndef VIEWER_CLI_FILES_H
#define VIEWER_CLI_FILES_H

#include "viewer/cli/options.h"

/* $JITSTAT_TRACE, unless it names a file for each process, or else trace.mp. */
const char *default_trace(void);

/* Of struct source. With no paths, the default trace. NULL on failure. */
GPtrArray *open_traces(char *const *paths, GError **error);

/* The same, but a recording that is running comes before the file that it will replace. */
GPtrArray *open_traces_to_follow(char *const *paths, GError **error);

/* Replays the window that the options select, and warns if it is incomplete. NULL on failure. */
struct model *load_traces(const struct options *options, GPtrArray *sources, unsigned needs,
                          const struct observer *observer, GError **error);

/* Both lists in one, which borrows their sources. `baselines` may be NULL. */
GPtrArray *all_inputs(GPtrArray *traces, GPtrArray *baselines);

bool is_input(const char *path, const GPtrArray *inputs);

/* Standard output for NULL or "-". Otherwise a temporary file, which output_close puts in place,
 * so a failure leaves the old file as it was. `inputs` may be NULL; none may be the output. */
FILE *output_open(const char *path, const GPtrArray *inputs, GError **error);
bool output_close(FILE *out, const char *path, GError **error);
void output_abandon(FILE *out);

/* The same for a recording, which cannot be made again at will. Opening finds out at once if `path`
 * cannot be written. If closing fails, the trace is kept elsewhere, and the error says where. */
FILE *recording_open(const char *path, GError **error);
bool recording_close(FILE *trace, const char *path, GError **error);

#endif
