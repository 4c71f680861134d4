#include "ticks.h"

#include "jitstat.h"
#include "own_work.h"
#include "recorder/vms/common/mix.h"
#include "support.h"

#include <fcntl.h>
#include <internal/pycore_ceval.h>
#include <stdatomic.h>
#include <sys/file.h>

enum { GAP_NS = 8 * MS, LONGEST_GAP_NS = 64 * MS, LEASE_GAP_NS = 50 * MS, GRACE_NS = 250 * MS };

static PyInterpreterState *interpreter;
static void (*on_tick)(void);
static atomic_bool is_requested;
static struct lease lease;
static bool has_asked_to_finish;

/* Py_AddPendingCall would wait for the main thread, which may be asleep. */
static bool call_soon(int (*function)(void *)) {
    return _PyEval_AddPendingCall(interpreter, function, NULL, 0) == 0;
}

static int tick(void *Py_UNUSED(data)) {
    if (on_tick && !vm_is_finalizing()) {
        own_work_begin();
        on_tick();
        own_work_end("probes");
    }
    is_requested = false;
    return 0;
}

/* Gaps vary, so that ticks cannot fall in step with the program. They widen while it sleeps. */
static uint64_t request_tick(void *Py_UNUSED(context)) {
    static uint64_t gap, chance;
    bool is_asleep = atomic_exchange(&is_requested, true);
    if (!is_asleep && !call_soon(tick))
        is_requested = false;
    gap = is_asleep ? Py_MIN(gap + GAP_NS / 2, LONGEST_GAP_NS) : GAP_NS;
    chance = mix(chance, gap);
    return gap / 2 + (chance >> 32) % Py_MAX(gap, 1);
}

static bool has_lease_ended(void) {
    int file = open(lease.path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT;
    bool is_free = flock(file, LOCK_SH | LOCK_NB) == 0;
    close(file);
    return is_free;
}

static uint64_t watch_lease(void *Py_UNUSED(context)) {
    if (has_asked_to_finish) {
        lease.end_at_once();
        return 0;
    }
    has_asked_to_finish = has_lease_ended() && call_soon(lease.finish);
    return has_asked_to_finish ? GRACE_NS : LEASE_GAP_NS;
}

void ticks_start(void (*function)(void), struct lease new_lease) {
    interpreter = PyInterpreterState_Get();
    on_tick = function;
    lease = new_lease;
    lease.path = lease.path ? strdup(lease.path) : NULL;
    has_asked_to_finish = false;
    if (function)
        jitstat_start_chore(request_tick, NULL);
    if (lease.path)
        jitstat_start_chore(watch_lease, NULL);
}

void ticks_stop(void) {
    jitstat_stop_chore(request_tick);
    jitstat_stop_chore(watch_lease);
    on_tick = NULL;
    free((char *)lease.path);
    lease.path = NULL;
}
