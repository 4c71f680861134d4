/* What the kernel's files say of one of this process's threads. Needs the lock. */
#ifndef RECORDER_THREAD_FILES_H
#define RECORDER_THREAD_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { SYSTEM_CALL_ARGUMENTS = 6, THREAD_NAME_BYTES = 16 };

struct system_call {
    int64_t number; /* -1 if the thread is in none, or it is not known */
    uint64_t arguments[SYSTEM_CALL_ARGUMENTS];
};

/* False for a thread that is running, can run or has ended. */
bool thread_is_blocked(pid_t thread, struct system_call *call);

/* All the time that it has spent waiting for a core. 0 if the kernel does not keep that. */
uint64_t thread_queued_time(pid_t thread);

void thread_read_name(pid_t thread, char name[THREAD_NAME_BYTES]);

void thread_files_close(void);

#endif
