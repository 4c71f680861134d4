/* A folder that both jitview and another process can use. That is the recording's own folder,
 * unless the process cannot reach it: it may have a /tmp of its own, or be another user's. */
#ifndef VIEWER_VMS_CPYTHON_MAILBOX_H
#define VIEWER_VMS_CPYTHON_MAILBOX_H

#include <sys/stat.h>

#include "viewer/record/attachment.h"

struct mailbox {
    char *ours;   /* its path for jitview, which stays good when the process has ended */
    char *theirs; /* its path for the process */
    int parent;   /* the folder that holds it, where it is not the recording's; or -1 */
    struct stat owner;
};

bool mailbox_open(struct mailbox *mailbox, const struct attachment *attachment, GError **error);

/* Moves the traces in it to the recording's folder. */
void mailbox_close(struct mailbox *mailbox, const struct attachment *attachment);

#endif
