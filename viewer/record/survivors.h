/* Processes that outlive the command that started them, such as a daemon or a pool's helper. */
#ifndef VIEWER_RECORD_SURVIVORS_H
#define VIEWER_RECORD_SURVIVORS_H

#include "viewer/record/child.h"

/* Before the command starts: makes its orphans our children, so that none goes unseen. */
void survivors_adopt(void);

/* After it has ended: waits a few seconds for them, or until a signal, and adds what they used to
 * the child's usage and time. Returns NULL if none is left. Otherwise it tells the user who lives
 * on and where each writes, and returns the set of paths in `folder` that they have open. New
 * traces go to `traces`. */
GHashTable *survivors_await(struct child *child, const char *folder, const char *traces);

#endif
