#include "recorder/src/base/process.h"

#include <errno.h>
#include <signal.h>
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

clockid_t process_tick_clock(pid_t thread) {
    return (clockid_t)(~(unsigned)thread << 3 | 4);
}
