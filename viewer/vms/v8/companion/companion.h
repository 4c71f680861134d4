/* A Node addon that samples a JavaScript thread, in place of V8's own sampler.
 *
 * V8's sampler goes by the wall clock. It signals threads that sleep, cannot tell their waiting
 * from work, and misses short bursts when it shares their core. Ours is a timer on the thread's CPU
 * clock. A watcher thread sees the waits without any signal. Both write addresses into V8's log,
 * which says what code lies at each. The addon replaces no function of Node, V8 or libc. */
#ifndef VIEWER_VMS_V8_COMPANION_COMPANION_H
#define VIEWER_VMS_V8_COMPANION_COMPANION_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "viewer/vms/v8/companion/records.h"

#define MILLISECOND UINT64_C(1000000)

struct stack {
    uintptr_t start;
    uintptr_t end;
    uintptr_t builtins_start;
    uintptr_t builtins_size;
    /* Where V8 keeps the frame from which JavaScript called C++. It holds 0 while JavaScript runs.
     */
    const volatile uintptr_t *exit_frame;
};

/* A thread that runs JavaScript. */
struct watched {
    void *isolate;
    void *loop;
    int log;
    pid_t id;
    clockid_t cpu_clock;
    struct stack stack;

    timer_t timer;
    atomic_bool has_timer;
    _Atomic uint64_t handler_cpu;

    _Atomic uint64_t collection_start; /* 0 outside a pause */
    uint64_t bytes_before;

    pthread_t watcher;
    bool has_watcher;
    sem_t stop;
};

static inline uint64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * MILLISECOND + (uint64_t)now.tv_nsec;
}

/* addon.c. Safe in a signal handler. `text` may be NULL. */
enum { MOST_NUMBERS = MOST_FRAMES + 8 };
void write_record(const struct watched *watched, const char *kind, const uint64_t *numbers,
                  int count, const char *text);
void write_notice(const struct watched *watched, const char *text);
void set_v8_flags(const char *flags) __asm__("_ZN2v82V818SetFlagsFromStringEPKc");

/* stack.c. To be called on the thread itself, from within a call by JavaScript. */
void stack_find(struct stack *stack, void *isolate);

struct registers {
    uintptr_t address;
    uintptr_t top;
    uintptr_t frame;
};

/* These read nothing but the thread's live stack and the isolate, so they are safe at any moment
 * and from any thread. stack_walk gives at most MOST_FRAMES. */
int stack_walk(const struct stack *stack, struct registers registers, uint64_t *frames);
uintptr_t stack_frameless_caller(const struct stack *stack, struct registers registers);

/* sampler.c */
void sampler_start(struct watched *watched);
void sampler_stop(struct watched *watched);
bool sampler_has_lost_signal(void);

/* watcher.c. Stopping writes the last usage. */
void watcher_start(struct watched *watched);
void watcher_stop(struct watched *watched);

/* budget.c. Zero it to start. */
enum { BUDGETED_KINDS = 3 };
struct budget {
    uint64_t offset;
    uint64_t cpu;
    double lines[BUDGETED_KINDS]; /* that time has not yet paid for */
};
void budget_check(struct budget *budget, const struct watched *watched, uint64_t cpu);

#endif
