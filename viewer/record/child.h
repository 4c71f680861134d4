/* Runs the recorded command as a shell would, with our own input and output. */
#ifndef VIEWER_RECORD_CHILD_H
#define VIEWER_RECORD_CHILD_H

#include <stdio.h>

#include "viewer/record/vms.h"

/* MoarVM's lines about inlining go to `inlining`, if it is not NULL, in place of stderr. Sets the
 * status even when the command cannot be run. Signals that would end us stay off afterwards. */
bool child_run(const struct launch *launch, FILE *inlining, int *status, GError **error);

/* If Ctrl-C killed the command, dies of it too: only that makes a shell stop its script or loop. */
void child_share_interruption(void);

#endif
