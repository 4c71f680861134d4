/* The budget is a balance, to which the program's time pays a share and from which own work is
 * taken. Its cap keeps a long quiet stretch from paying for a later burst of probes. The recorder's
 * thread delays nobody, so it is not charged: each of its jobs rests in proportion to its cost. */
#include "recorder/src/base/budget.h"

#include "recorder/src/base/clock.h"
#include "recorder/src/base/state.h"

enum { PROGRAM_TIME_FOR_EACH_NS = 20, MOST_CREDIT_NS = 20 * NS_PER_MS };

static _Atomic int64_t credit = MOST_CREDIT_NS;
static _Atomic uint64_t total;
static _Atomic uint64_t filed[OWN_WORKS];

static THREAD_LOCAL struct {
    _Atomic uint64_t charges;
    uint64_t since;
    volatile unsigned depth;
} thread;

void budget_charge(uint64_t nanoseconds) {
    thread.charges += nanoseconds;
    credit -= (int64_t)nanoseconds;
    total += nanoseconds;
}

uint64_t budget_take_thread_charges(void) {
    return atomic_exchange(&thread.charges, 0);
}

void budget_begin(void) {
    if (thread.depth++ == 0)
        thread.since = clock_read(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t budget_end(void) {
    uint64_t spent =
        thread.depth == 1 ? less(clock_read(CLOCK_THREAD_CPUTIME_ID), thread.since) : 0;
    budget_charge(spent);
    thread.depth -= thread.depth > 0;
    return spent;
}

bool budget_is_in_own_work(void) {
    return thread.depth > 0;
}

void budget_file(enum own_work work, uint64_t nanoseconds) {
    filed[work] += nanoseconds;
}

void budget_file_sampled(enum own_work work, uint64_t nanoseconds) {
    credit -= (int64_t)nanoseconds;
    budget_file(work, nanoseconds);
}

uint64_t budget_filed(enum own_work work) {
    return filed[work];
}

uint64_t budget_take_filed(enum own_work work) {
    return atomic_exchange(&filed[work], 0);
}

/* The thread stays inside own work for good, so that no pair on it counts its time again. */
uint64_t budget_lap(enum own_work work) {
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t spent = less(now, thread.since);
    thread.since = now;
    thread.depth = 2;
    total += spent;
    budget_file(work, spent);
    return spent;
}

void budget_earn(uint64_t program_time) {
    int64_t room = MOST_CREDIT_NS - credit;
    int64_t earned = (int64_t)(program_time / PROGRAM_TIME_FOR_EACH_NS);
    credit += earned < room ? earned : room;
}

bool budget_has_room(void) {
    return credit > 0;
}

uint64_t budget_total(void) {
    return total;
}

void budget_restart(void) {
    credit = MOST_CREDIT_NS;
    thread.charges = 0;
    thread.since = clock_read(CLOCK_THREAD_CPUTIME_ID);
    for (size_t work = 0; work < OWN_WORKS; work++)
        filed[work] = 0;
}
