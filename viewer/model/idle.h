/* Tells the waits that slow a program from those that only show that it has nothing to do, such as
 * a pool's spare workers or a server between requests. */
#ifndef VIEWER_MODEL_IDLE_H
#define VIEWER_MODEL_IDLE_H

#include "viewer/model/model.h"

/* Sets `is_idle` in every wait. Call it once the trace's causes and libraries are known. */
void idle_mark(struct model *model);

#endif
