/* Runs the recorded command as a shell would, with our own input and output. */
#ifndef VIEWER_RECORD_CHILD_H
#define VIEWER_RECORD_CHILD_H

#include <stdio.h>

#include "viewer/record/launch.h"

/* From now on, signals that would end us are only counted, and passed on to the command. */
void signals_outlive(void);
int signals_received(void);

/* Sets the status even when the command cannot be run. It calls signals_outlive. */
bool child_run(const struct launch *launch, int *status, GError **error);

/* If Ctrl-C killed the command, dies of it too: only that makes a shell stop its script or loop. */
void child_share_interruption(void);

#endif
