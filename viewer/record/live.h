/* Lets another jitview find a recording that is still running.
 *
 * The trace is put together only when the command ends. Until then each process writes a file of
 * its own in a temporary folder. The recording jitview holds a note open in that folder, which says
 * where the trace will go, and a reader finds the note through /proc. So nothing appears beside the
 * trace, where the program might see it, and a jitview that is killed leaves no false trail. */
#ifndef VIEWER_RECORD_LIVE_H
#define VIEWER_RECORD_LIVE_H

#include "viewer/record/vm.h"

/* The recording can be found until the result, which may be NULL, is closed. `vm` may be NULL. */
FILE *live_announce(const char *folder, const char *trace, const struct vm *vm);

/* The folder of a running recording to `trace`, and the name of its VM or "". Free both. NULL if
 * there is no such recording. */
char *live_find(const char *trace, char **vm);

#endif
