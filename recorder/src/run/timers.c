/* Why a timer for each thread: the kernel fires one as its thread returns from the kernel, so it
 * interrupts no system call. A timer for the whole process may signal a thread that is asleep. The
 * price is that threads must be found, which the flush thread does by listing /proc/self/task.
 *
 * Each timer fires once, and the handler sets it again for a random time. So a host that takes the
 * signal for itself gets at most one of ours on each thread, and we move to another signal. */
#include "recorder/src/run/timers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/src/base/clock.h"
#include "recorder/src/base/descriptors.h"
#include "recorder/src/base/mix.h"
#include "recorder/src/base/process.h"
#include "recorder/src/base/state.h"

enum {
    MOST_THREADS = 32 * 1024,
    THREAD_IDS = 4 * 1024 * 1024, /* the kernel's limit */
    NO_TIMER = -1,
    /* More CPU time than this is too much to blame on a thread's first sample. */
    LONG_NS = 50 * NS_PER_MS,
    /* Missing less than this is no news: every trace ends some way after its last sample. */
    GRAIN_NS = 12 * NS_PER_MS,
    ADDED_BETWEEN_PRUNINGS = 256,
    /* How often a thread must seem to take the signal: at first, and once it has blocked it. */
    FIRST_DOUBTS = 2,
    LATER_DOUBTS = 10,
};

/* The times are readings of the thread's CPU clock. */
struct slot {
    _Atomic pid_t thread; /* 0 for a free slot */
    _Atomic int timer;
    bool is_set;
    int doubts;
    bool is_exempt;
    uint64_t base;              /* time before this is not the sampler's, or was counted missed */
    _Atomic uint64_t accounted; /* up to here the listener has taken it */
    _Atomic uint64_t heard;     /* at the last signal, or the last look */
    _Atomic uint64_t seed;
};

static struct table {
    struct slot slots[MOST_THREADS];
    uint8_t is_known[THREAD_IDS / 8];
} * table;
static _Atomic size_t slot_count;
static size_t first_free; /* no slot below it is free */

static timer_listener *_Atomic listener;
static atomic_uint period;
static atomic_int handlers_running;
static int signal_number;
static bool has_warned;
static struct descriptor thread_list = {.number = -1};

static uint64_t process_base;
static uint64_t accounted_by_dead;
static uint64_t missed;
static uint64_t last_new_thread;

static uint64_t cpu_time_of(pid_t thread) {
    return clock_read(process_thread_clock(thread));
}

/* By system call, since before glibc 2.34 the timer functions are in another library. */
static bool set_timer(struct slot *slot) {
    uint64_t seed = slot->seed++;
    struct itimerspec once = {.it_value = clock_timespec(period / 2 + random_below(&seed, period))};
    return syscall(SYS_timer_settime, slot->timer, 0, &once, NULL) == 0;
}

static void on_signal(int number, siginfo_t *info, void *interrupted) {
    int error = errno;
    handlers_running++;
    timer_listener *listen = info->si_code == SI_TIMER && state_is_recording() ? listener : NULL;
    size_t index = (size_t)info->si_value.sival_int;
    if (listen && index < slot_count && table->slots[index].thread == gettid()) {
        struct slot *slot = &table->slots[index];
        uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
        slot->heard = now;
        if (listen(interrupted, less(now, slot->accounted)))
            slot->accounted = now;
        /* Blocked where it returns to, the signal has ended a pselect. That must not recur. */
        if (!sigismember(&((ucontext_t *)interrupted)->uc_sigmask, number))
            set_timer(slot);
    }
    handlers_running--;
    errno = error;
}

static bool is_handled_by_us(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

static bool take_signal(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return false;
    action = (struct sigaction){.sa_sigaction = on_signal,
                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    signals_to_hold(&action.sa_mask);
    signal_number = number;
    return sigaction(number, &action, NULL) == 0;
}

/* SIGURG comes first because it is ignored by default: a host that resets every handler is not
 * killed by it. The lowest and highest real-time signals are those that others choose. */
static bool take_some_signal(void) {
    bool is_taken = take_signal(SIGURG);
    for (int number = SIGRTMAX - 4; !is_taken && number > SIGRTMIN + 4; number--)
        is_taken = take_signal(number);
    return is_taken;
}

/* Ignoring a signal discards those that are pending. */
static void give_signal_back(void) {
    if (is_handled_by_us(signal_number)) {
        sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
        sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
}

static void delete_timer(struct slot *slot) {
    if (slot->timer != NO_TIMER)
        syscall(SYS_timer_delete, slot->timer);
    slot->timer = NO_TIMER;
    slot->is_set = false;
}

static int create_timer(struct slot *slot) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signal_number,
                             .sigev_value.sival_int = (int)(slot - table->slots),
                             ._sigev_un._tid = slot->thread};
    int timer = NO_TIMER;
    if (syscall(SYS_timer_create, process_thread_clock(slot->thread), &event, &timer) != 0)
        return errno;
    slot->timer = timer;
    return 0;
}

/* A thread that blocks the signal gets no timer, as sigwait or pselect would then receive it. */
static bool takes_the_signal(struct slot *slot) {
    enum signal_mask mask = process_thread_mask(slot->thread, signal_number);
    if (mask == MASK_BLOCKS)
        slot->doubts = LATER_DOUBTS;
    return mask == MASK_IS_OPEN || (mask == MASK_SEEMS_OPEN && --slot->doubts <= 0);
}

static int arm_if_ready(struct slot *slot) {
    uint64_t now = slot->is_set || slot->is_exempt ? 0 : cpu_time_of(slot->thread);
    if (now == 0 || now == slot->heard)
        return 0;
    slot->heard = now;
    if (slot->timer == NO_TIMER && less(now, slot->accounted) > LONG_NS) {
        slot->base += now - slot->accounted;
        slot->accounted = now;
    }
    if (!takes_the_signal(slot))
        return 0;
    int error = slot->timer == NO_TIMER ? create_timer(slot) : 0;
    slot->is_set = error == 0 && set_timer(slot);
    return error != 0 && process_has_thread(slot->thread) ? error : 0;
}

static void arm_or_warn(struct slot *slot) {
    int error = arm_if_ready(slot);
    if (error != 0 && !has_warned)
        WARN("no timer for some threads: ", strerror(error), "; their time counts as lost");
    has_warned |= error != 0;
}

static bool is_known(pid_t thread) {
    return table->is_known[thread / 8] >> thread % 8 & 1;
}

static struct slot *add_slot(pid_t thread, uint64_t base) {
    while (first_free < slot_count && table->slots[first_free].thread != 0)
        first_free++;
    if (first_free == MOST_THREADS)
        return NULL;
    struct slot *slot = &table->slots[first_free];
    slot->timer = NO_TIMER;
    slot->is_set = slot->is_exempt = false;
    slot->accounted = slot->base = base;
    slot->heard = 0;
    slot->doubts = FIRST_DOUBTS;
    slot->seed = mix(clock_read(CLOCK_MONOTONIC), (uint64_t)thread);
    slot->thread = thread;
    last_new_thread = clock_age();
    slot_count += first_free == slot_count;
    table->is_known[thread / 8] |= (uint8_t)(1 << thread % 8);
    return slot;
}

static void remove_slot(struct slot *slot) {
    delete_timer(slot);
    accounted_by_dead += slot->accounted - slot->base;
    table->is_known[slot->thread / 8] &= (uint8_t) ~(1 << slot->thread % 8);
    slot->thread = 0;
    if ((size_t)(slot - table->slots) < first_free)
        first_free = (size_t)(slot - table->slots);
}

#define FOR_EACH_SLOT(each)                                                                        \
    for (struct slot * (each) = table->slots; (each) < table->slots + slot_count; (each)++)        \
        if ((each)->thread != 0)

static void remove_dead_threads(void) {
    FOR_EACH_SLOT (slot) {
        if (!process_has_thread(slot->thread))
            remove_slot(slot);
    }
}

/* Threads that were there before sampling began start from their present time, and others from 0.
 */
static void list_threads(bool are_old) {
    static _Alignas(struct dirent64) char entries[4096];
    if (!descriptor_is_ours(&thread_list) &&
        !descriptor_open(&thread_list, "/proc/self/task", O_RDONLY | O_DIRECTORY))
        return;
    lseek(thread_list.number, 0, SEEK_SET);
    for (ssize_t size; (size = getdents64(thread_list.number, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            pid_t thread = (pid_t)strtol(((struct dirent64 *)(entries + at))->d_name, NULL, 10);
            if (thread > 0 && thread < THREAD_IDS && !is_known(thread))
                add_slot(thread, are_old ? cpu_time_of(thread) : 0);
        }
    }
}

static struct slot *own_slot(void) {
    pid_t self = gettid();
    if (!is_known(self))
        return add_slot(self, 0);
    FOR_EACH_SLOT (slot) {
        if (slot->thread == self)
            return slot;
    }
    return NULL;
}

uint64_t timers_last_new_thread(void) {
    return last_new_thread;
}

bool timers_are_running(void) {
    return listener != NULL;
}

/* Timers count against a limit of the user's, and there may be no flush to delete the old ones. */
void timers_add_self(void) {
    static unsigned added;
    if (listener && ++added % ADDED_BETWEEN_PRUNINGS == 0)
        remove_dead_threads();
    struct slot *slot = listener ? own_slot() : NULL;
    if (slot)
        arm_or_warn(slot);
}

void timers_exempt_self(void) {
    struct slot *slot = listener ? own_slot() : NULL;
    if (slot) {
        slot->is_exempt = true;
        slot->accounted = clock_read(CLOCK_THREAD_CPUTIME_ID);
    }
}

void timers_find_threads(void) {
    if (!listener)
        return;
    if (!is_handled_by_us(signal_number)) {
        FOR_EACH_SLOT (slot) {
            delete_timer(slot);
        }
        if (!take_some_signal()) {
            WARN("cannot sample: the program has taken every signal; counting goes on");
            timers_stop();
            return;
        }
    }
    list_threads(false);
    FOR_EACH_SLOT (slot) {
        arm_or_warn(slot);
    }
}

/* The process's clock is read first, so a thread that runs meanwhile is not taken to be missed. */
uint64_t timers_take_missed(bool is_last) {
    if (!listener)
        return 0;
    uint64_t used = less(clock_read(CLOCK_PROCESS_CPUTIME_ID), process_base);
    uint64_t by_living = 0;
    list_threads(false);
    FOR_EACH_SLOT (slot) {
        uint64_t now = cpu_time_of(slot->thread);
        if (now == 0 && !process_has_thread(slot->thread)) {
            remove_slot(slot);
            continue;
        }
        if (less(now, slot->heard) > LONG_NS + 2 * (uint64_t)period)
            slot->is_set = false; /* the host may have blocked or swallowed its signal */
        by_living += less(is_last && !slot->is_exempt ? slot->accounted : now, slot->base);
    }
    uint64_t news = less(less(used, by_living + accounted_by_dead), missed);
    if (missed == 0 && news < GRAIN_NS)
        return 0;
    missed += news;
    return news;
}

int timers_start(timer_listener *listen, uint32_t period_ns) {
    if (!table && !(table = state_map(sizeof *table)))
        return ENOMEM;
    if (!is_handled_by_us(signal_number) && !take_some_signal())
        return EBUSY;
    period = period_ns;
    listener = listen;
    list_threads(true);
    if (!is_known(gettid()))
        add_slot(gettid(), clock_read(CLOCK_THREAD_CPUTIME_ID));
    process_base = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    accounted_by_dead = missed = 0;
    struct slot *slot = own_slot();
    int error = slot ? arm_if_ready(slot) : 0;
    if (error != 0)
        timers_stop();
    return error;
}

void timers_stop(void) {
    if (!atomic_exchange(&listener, NULL))
        return;
    FOR_EACH_SLOT (slot) {
        remove_slot(slot);
    }
    descriptor_close(&thread_list);
    give_signal_back();
}

void timers_await_handlers(void) {
    while (handlers_running > 0)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS / 10}, NULL);
}

void timers_forget(void) {
    listener = NULL;
    handlers_running = 0;
    slot_count = 0;
    first_free = 0;
    descriptor_close(&thread_list);
    if (table)
        madvise(table, sizeof *table, MADV_DONTNEED);
}
