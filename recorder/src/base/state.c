#include "recorder/src/base/state.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { HANDLER_WAIT_MS = 1000 };

_Atomic(enum state) state;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool keeps_handles;
static const char *_Atomic trouble;

static THREAD_LOCAL struct {
    volatile bool inside; /* from before taking the lock until after giving it up */
    volatile bool has_lock;
    struct shield shield;
    int signal_holds;
    sigset_t own_signals;
} caller;

void state_keep_handles(void) {
    keeps_handles = true;
}

void state_stop_recording(void) {
    enum state now = state;
    if (now == RUNNING || now == FORKED)
        atomic_compare_exchange_strong(&state, &now, keeps_handles ? STANDBY : OFF);
}

struct shield shield_raise(void) {
    struct shield shield = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield.cancel_state);
    return shield;
}

void shield_lower(struct shield shield) {
    errno = shield.error;
    pthread_setcancelstate(shield.cancel_state, NULL);
}

bool state_lock(void) {
    if (caller.inside)
        return false;
    caller.inside = true;
    caller.shield = shield_raise();
    pthread_mutex_lock(&mutex);
    caller.has_lock = true;
    return true;
}

void state_unlock(void) {
    struct shield shield = caller.shield;
    caller.has_lock = false;
    pthread_mutex_unlock(&mutex);
    caller.inside = false;
    shield_lower(shield);
}

bool state_is_inside(void) {
    return caller.inside;
}

bool state_lock_is_at(uintptr_t address) {
    return address == (uintptr_t)&mutex;
}

/* A thread that was inside and cannot get the lock was interrupted just as it took or gave it up.
 */
void state_run_in_handler(void (*work)(void)) {
    bool was_inside = caller.inside;
    bool locked = false;
    caller.inside = true;
    for (int waited = 0; !caller.has_lock && waited < HANDLER_WAIT_MS; waited++) {
        locked = pthread_mutex_trylock(&mutex) == 0;
        if (locked)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    if (locked || was_inside)
        work();
    if (locked)
        pthread_mutex_unlock(&mutex);
    caller.inside = was_inside;
}

/* A fault whose signal is blocked would end the process without the host's handler. */
void signals_to_hold(sigset_t *held) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigfillset(held);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(held, faults[i]);
}

void signals_hold(void) {
    if (caller.signal_holds == 0) {
        sigset_t held;
        signals_to_hold(&held);
        pthread_sigmask(SIG_BLOCK, &held, &caller.own_signals);
    }
    caller.signal_holds++;
}

void signals_release(void) {
    if (--caller.signal_holds == 0)
        pthread_sigmask(SIG_SETMASK, &caller.own_signals, NULL);
}

void state_give_up(const char *cause) {
    if (!trouble)
        trouble = cause;
}

const char *state_trouble(void) {
    return trouble;
}

void state_forget_trouble(void) {
    trouble = NULL;
}

static void *checked(void *memory) {
    if (!memory)
        state_give_up(OUT_OF_MEMORY);
    return memory;
}

void *state_allocate(size_t size) {
    return checked(calloc(1, size));
}

static void *map_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED)
        madvise(pages, size, MADV_NOHUGEPAGE);
    return pages == MAP_FAILED ? NULL : pages;
}

void *state_map(size_t size) {
    return checked(map_pages(size));
}

bool state_map_once(void *_Atomic *pages, size_t size) {
    if (*pages)
        return true;
    int error = errno;
    void *mapped = map_pages(size);
    if (mapped && !atomic_compare_exchange_strong(pages, &(void *){NULL}, mapped))
        munmap(mapped, size);
    errno = error;
    return *pages != NULL;
}

/* The old array is freed last, so that a crash flush never finds a dangling one. */
bool state_grow(void *pointer, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity)
        return true;
    size_t grown = *capacity ? *capacity : 64;
    while (grown < wanted)
        grown *= 2;
    void *larger = state_allocate(grown * item_size);
    if (!larger)
        return false;
    void *old = NULL;
    memcpy(&old, pointer, sizeof old);
    if (old)
        memcpy(larger, old, *capacity * item_size);
    memcpy(pointer, &larger, sizeof larger);
    *capacity = grown;
    CRASH_FENCE();
    free(old);
    return true;
}
