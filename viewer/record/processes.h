/* What /proc says of other processes. */
#ifndef VIEWER_RECORD_PROCESSES_H
#define VIEWER_RECORD_PROCESSES_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct process_state {
    pid_t pid;
    pid_t parent;
    char letter; /* as ps shows it, or X for a process that is gone */
    char name[16];
};

struct process_state process_state(pid_t pid);

/* False once the process has ended, even if its parent has not waited for it. */
bool process_is_alive(pid_t pid);

/* Of struct process_state: every process that can be seen. */
GArray *all_processes(void);

/* The paths of the files that a process has open. Empty for another user's. */
GPtrArray *process_open_files(pid_t pid);

#endif
