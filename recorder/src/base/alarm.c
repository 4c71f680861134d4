/* Any ordinary signal may be one that the program handles, blocks or waits for. So this uses the
 * one that glibc keeps for setuid. glibc's sigaction refuses it, and its signal sets and masks
 * leave it out, so no program that goes through the C library can notice it.
 *
 * glibc's own uses are passed on to its handler. It installs that as the first thread starts, which
 * may be after ours. No harm comes of it, as glibc's handler ignores a timer's signal. */
#include "recorder/src/base/alarm.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/src/base/state.h"

enum { SETUID_SIGNAL = 33, HAS_RESTORER = 0x04000000 };

typedef void signal_handler(int number, siginfo_t *info, void *interrupted);

/* As the kernel takes it. */
struct action {
    union {
        signal_handler *handler;
        sighandler_t disposition;
    };
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): ThreadSanitizer's runtime defines it */
extern void __tsan_init(void) __attribute__((weak));

#ifdef __x86_64__
/* A handler returns here. Debuggers and unwinders know a signal's frame by these very bytes. */
void alarm_return(void) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        "nop\n"
        ".type alarm_return, @function\n"
        "alarm_return: .byte 0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05\n"
        ".popsection");
#define RETURN_PATH HAS_RESTORER, alarm_return
#else
#define RETURN_PATH 0, NULL
#endif

static alarm_listener *_Atomic listener;
static struct action displaced;
static signal_handler *_Atomic displaced_handler;

/* ThreadSanitizer crashes in a handler that it did not install, so it gets an ordinary signal. */
int alarm_signal(void) {
    return __tsan_init ? SIGURG : SETUID_SIGNAL;
}

static void on_signal(int number, siginfo_t *info, void *interrupted) {
    int error = errno;
    alarm_listener *listen = listener;
    signal_handler *other = displaced_handler;
    if ((info->si_code != SI_TIMER || !listen(info, interrupted)) && other)
        other(number, info, interrupted);
    errno = error;
}

static struct action swap_action(const struct action *wanted) {
    struct action before = {0};
    syscall(SYS_rt_sigaction, SETUID_SIGNAL, wanted, &before, sizeof before.mask);
    return before;
}

static bool has_handler(struct action action) {
    return action.disposition != SIG_DFL && action.disposition != SIG_IGN;
}

/* A handler that came after glibc's is a second copy of the recorder, which passes our signals on.
 */
void alarm_listen(alarm_listener *listen) {
    struct sigaction ordinary = {.sa_sigaction = on_signal,
                                 .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    signals_to_hold(&ordinary.sa_mask);
    listener = listen;
    if (alarm_signal() != SETUID_SIGNAL) {
        sigaction(alarm_signal(), &ordinary, NULL);
        return;
    }
    struct action present = swap_action(NULL);
    if (present.handler == on_signal || (displaced_handler && has_handler(present)))
        return;
    struct action ours = {{on_signal}, (unsigned)ordinary.sa_flags | RETURN_PATH, 0};
    memcpy(&ours.mask, &ordinary.sa_mask, sizeof ours.mask);
    displaced = present;
    displaced_handler = has_handler(present) ? present.handler : NULL;
    swap_action(&ours);
}

/* The default action would end the process, should a last signal be on its way. */
void alarm_stop(void) {
    if (swap_action(NULL).handler != on_signal)
        return;
    swap_action(has_handler(displaced) ? &displaced : &(struct action){.disposition = SIG_IGN});
    displaced_handler = NULL;
}
