/* For commands that run a program several times, and keep each recording in a nameless file. */
#ifndef VIEWER_CLI_RUNS_H
#define VIEWER_CLI_RUNS_H

#include "viewer/cli/options.h"
#include "viewer/record/record.h"

/* A nameless file that no command inherits. NULL on failure. */
FILE *run_scratch_file(GError **error);

/* A descriptor from which every run reads the same: jitview's stdin, rewound, if that is a file,
 * and otherwise nothing. It is not to be closed. */
int run_input(void);

/* Marks the libraries that come with a VM. */
void mark_standard_units(struct model *model);

/* Appends to `recording->trace`, which is made if it is NULL. Clears the launch. False unless the
 * command succeeded and left a trace; then the error says which of those failed. */
bool run_recorded(struct recording *recording, struct launch *launch, GError **error);

/* `sources` gets the trace's source, and must outlive the model. NULL on failure. */
struct model *run_load(FILE *trace, const struct options *options, unsigned needs,
                       GPtrArray *sources, GError **error);

#endif
