#include "recorder/src/base/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/src/base/clock.h"
#include "recorder/src/base/descriptors.h"

enum { START_FIELD = 22 };

/* The second field is the program's name in brackets, which may hold spaces. */
uint64_t process_start_unix(void) {
    char line[1024];
    read_small_file("/proc/self/stat", line, sizeof line);
    const char *field = strrchr(line, ')');
    for (int number = 2; field && number < START_FIELD; number++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;
    uint64_t since_boot = strtoull(field, NULL, 10) * PROCESS_START_GRAIN;
    return clock_read(CLOCK_REALTIME) - (clock_read(CLOCK_BOOTTIME) - since_boot);
}

/* A first thread that has exited is still counted. 0 without /proc. */
static nlink_t count_threads(void) {
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 ? threads.st_nlink - 2 : 0;
}

bool process_is_single_threaded(void) {
    return count_threads() == 1;
}

/* The link is the first thread's, and goes when that exits. */
bool process_has_only_me(void) {
    char byte = 0;
    return count_threads() == 2 && readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT;
}

bool process_has_thread(pid_t thread) {
    return tgkill(getpid(), thread, 0) == 0;
}

/* As pthread_getcpuclockid makes it. */
clockid_t process_thread_clock(pid_t thread) {
    return (clockid_t)(~(unsigned)thread << 3 | 6);
}

enum signal_mask process_thread_mask(pid_t thread, int signal) {
    if (thread == gettid()) {
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, NULL, &blocked);
        return sigismember(&blocked, signal) ? MASK_BLOCKS : MASK_IS_OPEN;
    }
    char path[64];
    char status[4096];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", (int)thread);
    uint64_t first = clock_read(process_thread_clock(thread));
    bool has_processor = clock_read(process_thread_clock(thread)) > first;
    read_small_file(path, status, sizeof status);
    const char *blocked = strstr(status, "\nSigBlk:");
    if (!blocked || !strstr(status, "\nState:\tR"))
        return MASK_UNKNOWN;
    if (strtoull(strchr(blocked, ':') + 1, NULL, 16) >> (signal - 1) & 1)
        return MASK_BLOCKS;
    bool has_never_slept = strstr(status, "\nvoluntary_ctxt_switches:\t0\n") != NULL;
    return has_processor || has_never_slept ? MASK_IS_OPEN : MASK_SEEMS_OPEN;
}
