/* What /proc says of other processes. */
#ifndef VIEWER_RECORD_PROCESSES_H
#define VIEWER_RECORD_PROCESSES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_state {
    pid_t pid;
    pid_t parent;
    char letter; /* as ps shows it, or X for a process that is gone */
    char name[16];
    uint64_t cpu; /* in nanoseconds, with that of the children that it has waited for */
};

struct process_state process_state(pid_t pid);

/* False once the process has ended, even if its parent has not waited for it. */
bool process_is_alive(pid_t pid);

/* Of struct process_state: every process that can be seen. */
GArray *all_processes(void);

/* Of pid_t, parents first. */
GArray *process_descendants(pid_t pid);

/* Whether any of its threads is running, or waits for a core. */
bool process_is_runnable(pid_t pid);

/* These are 0 for a process that is gone. Signal 1 is bit 0. */
uint64_t process_resident_bytes(pid_t pid);
uint64_t process_peak_bytes(pid_t pid);
uint64_t process_pending_signals(pid_t pid);

/* The nanoseconds for which its first thread has run, and waited for a core. */
void process_main_times(pid_t pid, uint64_t *cpu, uint64_t *queue);

/* The paths of the files that a process has open. Empty for another user's. */
GPtrArray *process_open_files(pid_t pid);

#endif
