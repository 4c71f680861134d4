/* Samples a thread by a timer on its CPU clock. The kernel fires such a timer only as the thread
 * returns from the kernel, so it wakes no sleeper and cuts no system call short.
 *
 * The signal is a real-time one, which JavaScript has no name for. The handler reads clocks and the
 * stack and makes one write. It neither locks nor allocates, and calls nothing of V8's. */
#include <errno.h>
#include <signal.h>
#include <ucontext.h>

#include "viewer/vms/v8/companion/companion.h"

static int our_signal;

/* The kernel's number for the clock of a thread's user and system time, as counted at its ticks. */
static clockid_t ticked_clock(const struct watched *watched) {
    return (clockid_t)(~(unsigned)watched->id << 3 | 4);
}

static void take_sample(int signal_number, siginfo_t *info, void *context) {
    (void)signal_number;
    struct watched *watched = info->si_value.sival_ptr;
    if (info->si_code != SI_TIMER || !watched->has_timer)
        return;
    int cause = errno;
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
    struct registers registers = {(uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP],
                                  (uintptr_t)saved[REG_RBP]};
    enum { FIXED = 6 };
    uint64_t numbers[FIXED + MOST_FRAMES] = {read_clock(CLOCK_MONOTONIC),
                                             cpu - watched->handler_cpu,
                                             read_clock(ticked_clock(watched)),
                                             watched->collection_start != 0,
                                             stack_frameless_caller(&watched->stack, registers),
                                             registers.address};
    write_record(watched, "sample", numbers,
                 FIXED + stack_walk(&watched->stack, registers, numbers + FIXED), NULL);
    watched->handler_cpu += read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    errno = cause;
}

/* Libraries count real-time signals from either end, so we look for a free one in the middle. */
static void choose_signal(void) {
    struct sigaction ours = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction old;
    for (int number = SIGRTMIN + 13; number < SIGRTMAX && !our_signal; number++)
        if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL &&
            sigaction(number, &ours, NULL) == 0)
            our_signal = number;
}

bool sampler_has_lost_signal(void) {
    struct sigaction current;
    return sigaction(our_signal, NULL, &current) != 0 || current.sa_sigaction != take_sample;
}

/* Its period is shorter than any kernel's tick, so it fires at each. */
void sampler_start(struct watched *watched) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_signal);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = our_signal,
                             .sigev_value.sival_ptr = watched};
    event._sigev_un._tid = watched->id;
    watched->has_timer = !sampler_has_lost_signal() &&
                         timer_create(ticked_clock(watched), &event, &watched->timer) == 0;
    struct timespec period = {0, MILLISECOND / 2};
    if (watched->has_timer)
        timer_settime(watched->timer, 0, &(struct itimerspec){period, period}, NULL);
    else
        write_notice(watched, "A thread has no samples, since no timer or signal was free.");
}

void sampler_stop(struct watched *watched) {
    if (atomic_exchange(&watched->has_timer, false))
        timer_delete(watched->timer);
}
