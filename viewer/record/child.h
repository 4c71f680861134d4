/* Runs a command as a shell would, and waits for it. One runs at a time. */
#ifndef VIEWER_RECORD_CHILD_H
#define VIEWER_RECORD_CHILD_H

#include "viewer/record/launch.h"
#include "viewer/record/meter.h"
#include "viewer/record/signals.h"

struct child {
    pid_t pid;
    struct diverter *diverter;
    int64_t started; /* on g_get_monotonic_time's clock */

    /* The results. */
    int status; /* as a shell would give it, even if the command could not be run */
    uint64_t elapsed;
    struct usage usage; /* with that of the orphans that have ended */
};

bool child_start(struct child *child, const struct launch *launch, GError **error);

/* Passes signals on until the command ends. `meter` may be NULL. */
void child_wait(struct child *child, struct meter *meter);

/* Adds to the usage of a command that has ended that of its orphans which have ended since. False
 * if none is left. */
bool child_reap_orphans(struct child *child);

/* If Ctrl-C killed the last command, jitview dies of it too. */
void child_share_interruption(void);

#endif
