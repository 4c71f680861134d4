/* A process that was already running, and is recorded for a while. */
#ifndef VIEWER_RECORD_ATTACHMENT_H
#define VIEWER_RECORD_ATTACHMENT_H

#include <stdint.h>

#include "viewer/record/lookout.h"
#include "viewer/record/processes.h"

struct attachment {
    pid_t pid;
    const char *program; /* the path of its executable */
    const char *folder;  /* it leaves a NAME.mp or its log here, and may write here */
    uint64_t duration;   /* in nanoseconds; 0 is until a signal */
    bool wants_allocations;
    struct lookout lookout;
};

/* The path of a process's executable, to be freed. The error says what to do about a process that
 * is missing, stopped or someone else's. */
char *attachment_find_program(pid_t pid, GError **error);

/* Tells the user that recording has begun. Returns once the duration has passed, or at Ctrl-C or
 * SIGTERM. It is false, and returns at once, if the process ends first. */
bool attachment_wait(const struct attachment *attachment);

#endif
