/* Why a timer for each thread: the kernel fires one as its thread returns from the kernel, so it
 * interrupts no system call. A timer for the whole process may signal a thread that is asleep. The
 * price is that threads must be found, which the recorder's thread does by listing them.
 *
 * The kernel looks at CPU timers only at its ticks, some 250 times a second. Each timer runs on the
 * clock that counts those ticks, which thus says how many ticks a sample stands for. The handler
 * sets it again for a random time, which is longer where samples are costly. */
#include "recorder/src/run/timers.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/src/base/alarm.h"
#include "recorder/src/base/budget.h"
#include "recorder/src/base/descriptors.h"
#include "recorder/src/base/mix.h"
#include "recorder/src/base/process.h"

enum {
    USUAL_TICK_NS = 4 * NS_PER_MS,
    /* More CPU time than this is too much to blame on a thread's first sample. */
    LONG_NS = 50 * NS_PER_MS,
    /* CPU time after the last samples is reported as lost only if it is more than this. */
    LEAST_LOSS_NS = 24 * NS_PER_MS,
    /* A thread runs this many times as long as a sample takes before it is sampled again. */
    REST_FACTOR = 33,
    LONGEST_PERIOD_NS = NS_PER_SECOND,
    ADDED_BETWEEN_LISTINGS = 256,
};

static timer_listener *_Atomic listener;
static atomic_uint period;
static atomic_int handlers_running;
static _Atomic uint64_t samples_taken;
static _Atomic uint64_t collection_cost; /* for each sample */
static bool has_warned;
static uint64_t last_new_thread;

/* All CPU time of the process is from before the start, own work, weighed, missed or pending. */
static uint64_t before_start;
static uint64_t own_work_before_start;
static _Atomic uint64_t weighed;
static uint64_t missed;

/* By system call, since before glibc 2.34 the timer functions are in another library. The interval
 * matters only if a signal goes to glibc's handler, and so the timer is not set again. */
static bool set_timer(struct member *member, uint64_t length) {
    uint64_t seed = mix(clock_read(CLOCK_MONOTONIC), (uint64_t)member->id);
    struct itimerspec setting = {
        .it_value = clock_timespec(length / 2 + random_below(&seed, (uint32_t)length)),
        .it_interval = clock_timespec(LONG_NS + length)};
    return syscall(SYS_timer_settime, member->timer, 0, &setting, NULL) == 0;
}

static uint64_t period_of(const struct member *member) {
    uint64_t affordable = REST_FACTOR * (member->sample_cost + collection_cost);
    return greater(period, lesser(affordable, LONGEST_PERIOD_NS));
}

static long count_own_sleeps(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Ticks are the fair measure of short bursts, but on a busy machine a thread can miss many. So one
 * that has not slept since its last sample is measured by its exact clock. */
static void take_sample(struct member *member, timer_listener *listen, void *interrupted) {
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t ticked = clock_read(process_tick_clock(member->id));
    struct scales *cpu = &member->cpu;
    cpu->weighed_to = lesser(now, cpu->weighed_to + budget_take_thread_charges());
    long sleeps = count_own_sleeps();
    uint64_t interval =
        sleeps == member->sleeps ? scales_since_last(cpu, now) : less(ticked, member->ticked);
    uint64_t weight = scales_weigh(cpu, now, interval, greater(USUAL_TICK_NS, period_of(member)));
    budget_begin();
    if (listen(member, interrupted, weight)) {
        scales_take(cpu, now, weight);
        member->ticked = ticked;
        member->sleeps = sleeps;
        weighed += weight;
        budget_earn(weight);
    }
    set_timer(member, period_of(member));
    uint64_t cost = budget_end();
    budget_file(WORK_SAMPLES, cost);
    member->sample_cost += cost / 8 - member->sample_cost / 8;
    samples_taken++;
}

static bool on_alarm(const siginfo_t *info, void *interrupted) {
    handlers_running++;
    timer_listener *listen = state_is_recording() ? listener : NULL;
    struct member *member = listen ? roster_find(gettid()) : NULL;
    bool is_ours = member && member->timer == info->si_timerid;
    if (is_ours && budget_is_in_own_work()) {
        member->ticked = clock_read(process_tick_clock(member->id));
        set_timer(member, period_of(member));
    } else if (is_ours) {
        take_sample(member, listen, interrupted);
    }
    handlers_running--;
    return is_ours;
}

static void delete_timer(struct member *member) {
    int timer = atomic_exchange(&member->timer, NO_TIMER);
    if (timer != NO_TIMER)
        syscall(SYS_timer_delete, timer);
}

/* Time before `start` is not for samples to weigh. Returns 0 or an errno value. */
static int create_timer(struct member *member, uint64_t start) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = alarm_signal(),
                             ._sigev_un._tid = member->id};
    int timer = NO_TIMER;
    scales_start(&member->cpu, start);
    member->ticked = start ? clock_read(process_tick_clock(member->id)) : 0;
    last_new_thread = clock_age();
    if (syscall(SYS_timer_create, process_tick_clock(member->id), &event, &timer) != 0)
        return errno;
    member->timer = timer;
    set_timer(member, period);
    return 0;
}

static void welcome(struct member *member) {
    uint64_t now = clock_read(process_thread_clock(member->id));
    int error = create_timer(member, now > LONG_NS ? now : 0);
    if (error != 0 && !has_warned && process_has_thread(member->id)) {
        WARN("no timer for some threads: ", strerror(error), "; their time counts as lost");
        has_warned = true;
    }
}

static void start_from_now(struct member *member) {
    create_timer(member, clock_read(process_thread_clock(member->id)));
}

uint64_t timers_last_new_thread(void) {
    return last_new_thread;
}

bool timers_are_running(void) {
    return listener != NULL;
}

void timers_find_threads(void) {
    if (listener) {
        alarm_listen(on_alarm);
        roster_update(welcome, delete_timer);
    }
}

/* There may be no recorder's thread to clear out threads that have ended, whose ids come again. */
void timers_add_self(void) {
    static unsigned added;
    if (!listener)
        return;
    alarm_listen(on_alarm);
    if (++added % ADDED_BETWEEN_LISTINGS == 0)
        timers_find_threads();
    struct member *member = roster_add(gettid());
    if (!member)
        return;
    member->joined = this_thread;
    if (member->timer == NO_TIMER && !member->is_excused)
        welcome(member);
}

void timers_excuse_self(void) {
    struct member *member = listener ? roster_add(gettid()) : NULL;
    if (member) {
        member->is_excused = true;
        member->joined = NULL;
        delete_timer(member);
    }
}

void timers_note_collection(uint64_t nanoseconds) {
    uint64_t samples = atomic_exchange(&samples_taken, 0);
    if (samples > 0)
        collection_cost += nanoseconds / samples / 8 - collection_cost / 8;
}

/* The process's clock is read first, so a thread that runs meanwhile is not taken to be missed. */
uint64_t timers_take_missed(bool is_last) {
    if (!listener)
        return 0;
    uint64_t used = less(clock_read(CLOCK_PROCESS_CPUTIME_ID), before_start);
    uint64_t pending = 0;
    FOR_EACH_MEMBER(member) {
        if (!is_last && member->timer != NO_TIMER)
            pending += less(clock_read(process_thread_clock(member->id)), member->cpu.weighed_to);
    }
    uint64_t news = less(used, pending + weighed + missed + budget_total() - own_work_before_start);
    if (news < (is_last && missed > 0 ? 0 : LEAST_LOSS_NS))
        return 0;
    missed += news;
    return news;
}

int timers_start(timer_listener *listen, uint32_t period_ns) {
    if (!roster_prepare())
        return ENOMEM;
    period = period_ns;
    weighed = 0;
    missed = 0;
    collection_cost = 0;
    before_start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    own_work_before_start = budget_total();
    alarm_listen(on_alarm);
    listener = listen;
    int error = create_timer(roster_add(gettid()), clock_read(CLOCK_THREAD_CPUTIME_ID));
    if (error != 0) {
        timers_stop();
        return error;
    }
    roster_update(start_from_now, delete_timer);
    FOR_EACH_THREAD (thread) {
        struct member *member = roster_find(thread->id);
        if (member)
            member->joined = thread;
    }
    return 0;
}

void timers_stop(void) {
    if (!atomic_exchange(&listener, NULL))
        return;
    FOR_EACH_MEMBER(member) {
        delete_timer(member);
    }
    roster_clear();
    alarm_stop();
}

void timers_await_handlers(void) {
    while (handlers_running > 0)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS / 10}, NULL);
}

void timers_forget(void) {
    listener = NULL;
    handlers_running = 0;
    roster_clear();
}
