/* What the VM does for the profile: probes and chores. */
#include "recorder/src/base/bell.h"
#include "recorder/src/base/budget.h"
#include "recorder/src/base/clock.h"
#include "recorder/src/run/chores.h"
#include "recorder/src/run/flush_thread.h"
#include "recorder/src/run/session.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/store/own_time.h"

/* Samples earn the budget as they weigh the program's time. Without them, the clock has to. */
static void earn_without_samples(void) {
    static _Atomic uint64_t paid_to;
    uint64_t program_time = less(clock_read(CLOCK_PROCESS_CPUTIME_ID), budget_total());
    budget_earn(less(program_time, atomic_exchange(&paid_to, program_time)));
}

bool jitstat_may_probe(void) {
    if (!state_is_recording())
        return false;
    if (!budget_has_room() && !timers_are_running())
        earn_without_samples();
    return budget_has_room();
}

static void file_as(const char *work, uint64_t nanoseconds) {
    if (nanoseconds > 0 && session_enter_to_record()) {
        own_time_add(work, nanoseconds);
        session_leave();
    }
}

void jitstat_begin_own_work(void) {
    budget_begin();
}

void jitstat_end_own_work(const char *work) {
    file_as(work, budget_end());
}

/* Time inside other own work is counted with that. */
void jitstat_add_own_time(const char *work, uint64_t nanoseconds) {
    if (budget_is_in_own_work())
        return;
    budget_charge(nanoseconds);
    file_as(work, nanoseconds);
}

bool jitstat_start_chore(jitstat_chore *chore, void *context) {
    if (!chore || state_is_inside() || !session_enter())
        return false;
    session_leave();
    bool is_added = chores_add(chore, context);
    if (session_enter()) {
        flush_thread_update();
        session_leave();
    }
    bell_ring();
    return is_added;
}

void jitstat_stop_chore(jitstat_chore *chore) {
    if (chore && session_is_ours())
        chores_remove(chore);
}
