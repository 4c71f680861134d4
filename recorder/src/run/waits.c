/* A thread's life is CPU time, time spent waiting for a core, and waits. The kernel counts the
 * first two, so the third is known exactly, and looks only share it out among stacks.
 *
 * While a thread's CPU clock stands still, so does its stack. Such a thread costs one reading of
 * that clock, and one that has long been still is looked at less often. */
#include "recorder/src/run/waits.h"

#include <sys/syscall.h>

#include "recorder/src/base/mix.h"
#include "recorder/src/base/process.h"
#include "recorder/src/base/thread_files.h"
#include "recorder/src/run/desks.h"
#include "recorder/src/run/roster.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/retirement.h"
#include "recorder/src/store/samples.h"

enum {
    PERIOD_NS = 10 * NS_PER_MS,
    CORES_ONLY_PERIOD_NS = 40 * NS_PER_MS,
    /* A thread that is still may go unseen for this share of the time that it has been so. */
    STILL_SHARE = 64,
    LONGEST_UNSEEN_NS = 200 * NS_PER_MS,
    /* A thread that was off its core for less than this since the last look is simply running. */
    LEAST_ABSENCE_NS = 50 * 1000,
};

static jitstat_wait kind_of(const struct system_call *call) {
    switch (call->number) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return JITSTAT_WAIT_SLEEP;
    case SYS_futex:
    case SYS_flock:
    case SYS_fcntl:
    case SYS_semtimedop:
        return JITSTAT_WAIT_LOCK;
    case SYS_wait4:
    case SYS_waitid:
        return JITSTAT_WAIT_CHILD;
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        return call->arguments[0] == 0 ? JITSTAT_WAIT_SLEEP : JITSTAT_WAIT_IO;
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
        return call->arguments[1] == 0 ? JITSTAT_WAIT_SLEEP : JITSTAT_WAIT_IO;
#ifdef SYS_pause
    case SYS_pause:
#endif
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_restart_syscall:
    case -1:
        return JITSTAT_WAIT_OTHER;
    default:
        return JITSTAT_WAIT_IO;
    }
}

/* The recorder holds its lock while it looks, so a wait for that lock is caused by the look. */
static bool is_waiting(const struct member *member, struct system_call *call) {
    return thread_is_blocked(member->id, call) &&
           !(call->number == SYS_futex && state_lock_is_at(call->arguments[0]));
}

/* Gives the cell for the wait that the thread is in, SINK if the VM wants none, or 0 if it is not
 * waiting or has moved meanwhile. */
static uint32_t find_wait(const struct member *member, jitstat_sampler *sampler, void *context) {
    enum { SINK = 1 };
    struct system_call call;
    struct desk *desk = is_waiting(member, &call) ? desk_take(context) : NULL;
    if (!desk)
        return 0;
    char name[THREAD_NAME_BYTES];
    jitstat_sample *asked = &desk->sample;
    asked->thread_id = member->id;
    asked->wait = kind_of(&call);
    asked->system_call = call.number;
    memcpy(asked->arguments, call.arguments, sizeof call.arguments);
    asked->phase_count = labels_phases_of(member->joined, asked->phases);
    jitstat_sample_result result = sampler(asked);
    if (!asked->thread_name)
        asked->thread_name = labels_name_of(member->joined, member->id, name);
    if (result == JITSTAT_SAMPLE_LOST)
        asked->depth = 0;
    struct sample sample = desk_sample(desk, JITSTAT_WAITING);
    uint32_t cell = result == JITSTAT_SAMPLE_DROPPED || result == JITSTAT_SAMPLE_OWN ? SINK : 0;
    if (clock_read(process_thread_clock(member->id)) != member->ran)
        cell = 0;
    else if (result == JITSTAT_SAMPLE_TAKEN || result == JITSTAT_SAMPLE_LOST)
        cell = samples_cell_of(&sample);
    desk_leave(desk);
    return cell;
}

/* Its clock of waiting is the time now, less all that it has spent running or queued. */
static uint64_t waited(const struct member *member) {
    return less(member->looked_at, member->ran + member->queued);
}

/* A thread that began after the last round has lived about half the time since. */
static void look_first(struct member *member, uint64_t now, uint64_t last_round) {
    member->ran = clock_read(process_thread_clock(member->id));
    member->queued = thread_queued_time(member->id);
    member->looked_at = member->still_since = now;
    scales_start(&member->waiting, less(waited(member), lesser(now - last_round, PERIOD_NS) / 2));
}

static void look_at(struct member *member, uint64_t now, jitstat_sampler *sampler, void *context) {
    uint64_t interval = now - member->looked_at;
    uint64_t ran = clock_read(process_thread_clock(member->id));
    bool has_moved = ran != member->ran;
    bool was_absent = less(interval, ran - member->ran) >= LEAST_ABSENCE_NS;
    if (ran == 0)
        return;
    member->looked_at = now;
    member->ran = ran;
    if (has_moved && was_absent) {
        uint64_t queued = greater(member->queued, thread_queued_time(member->id));
        member->core_wait += queued - member->queued;
        member->queued = queued;
    }
    has_moved |= atomic_exchange(&member->has_new_wait, false);
    if (has_moved)
        member->still_since = now;
    if (has_moved || member->wait_cell == 0 || member->wait_cell_era != retirement_era())
        member->wait_cell = sampler && was_absent ? find_wait(member, sampler, context) : 0;
    member->wait_cell_era = retirement_era();
    if (member->wait_cell != 0) {
        uint64_t weight = scales_weigh(&member->waiting, waited(member), interval, PERIOD_NS);
        scales_take(&member->waiting, waited(member), weight);
        cells_add(member->wait_cell, weight);
    }
}

uint64_t waits_look(jitstat_sampler *sampler, void *context) {
    static uint64_t seed;
    static uint64_t last_round;
    uint64_t now = clock_read(CLOCK_MONOTONIC);
    FOR_EACH_MEMBER(member) {
        uint64_t unseen = less(member->looked_at, member->still_since) / STILL_SHARE;
        if (member->is_excused)
            continue;
        if (member->looked_at == 0)
            look_first(member, now, last_round);
        else if (member->has_new_wait ||
                 less(now, member->looked_at) > lesser(unseen, LONGEST_UNSEEN_NS))
            look_at(member, clock_read(CLOCK_MONOTONIC), sampler, context);
    }
    last_round = now;
    uint32_t period = sampler ? PERIOD_NS : CORES_ONLY_PERIOD_NS;
    return period / 2 + random_below(&seed, period);
}
