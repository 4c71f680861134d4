#include "recorder/src/base/bell.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/src/base/clock.h"

static atomic_uint has_rung;

void bell_ring(void) {
    if (has_rung || atomic_exchange(&has_rung, 1))
        return;
    int error = errno;
    syscall(SYS_futex, &has_rung, FUTEX_WAKE_PRIVATE, 1);
    errno = error;
}

/* The wait is relative, so a host that fakes the clock does not change its length. */
void bell_wait(uint64_t nanoseconds) {
    struct timespec length = clock_timespec(nanoseconds);
    syscall(SYS_futex, &has_rung, FUTEX_WAIT_PRIVATE, 0, &length);
    has_rung = 0;
}
