/* Whether anything is being recorded, and the one lock that guards all shared state. Functions of
 * the other private headers need that lock, unless they say otherwise. It is never held while the
 * trace is written, so whoever waits for it waits for no file. */
#ifndef RECORDER_STATE_H
#define RECORDER_STATE_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Initial-exec, so that touching one never allocates, even in a signal handler. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Keeps two stores in order, so that a flush in a signal handler that interrupts this thread
 * between them neither follows a bad pointer nor counts anything twice. */
#define CRASH_FENCE() atomic_signal_fence(memory_order_seq_cst)

enum state {
    UNDECIDED, /* the environment has not been read */
    OFF,       /* definitions give zeroed handles */
    STANDBY,   /* definitions are kept for a later trace */
    RUNNING,
    FORKED, /* a child that opens its file when it first records, so fork and exec leaves none */
    ENDED   /* off for good */
};

/* Read it at any time. It changes under the lock, except to say that recording has stopped. */
extern _Atomic(enum state) state;

static inline bool state_is_recording(void) {
    enum state now = state;
    return now == RUNNING || now == FORKED;
}

/* From now on, a recording that fails leaves STANDBY rather than OFF. */
void state_keep_handles(void);

/* Leaves RUNNING or FORKED after a failure. It needs no lock. */
void state_stop_recording(void);

/* The host's errno and cancellation state, kept aside while the recorder works. */
struct shield {
    int error;
    int cancel_state;
};
struct shield shield_raise(void);
void shield_lower(struct shield shield);

/* Takes the lock and raises a shield. False if this thread is already inside the recorder, as when
 * the host's own malloc calls it. */
bool state_lock(void);
void state_unlock(void);
bool state_is_inside(void);
bool state_lock_is_at(uintptr_t address);

/* Runs `work` from a signal handler with the lock, which the interrupted code may already hold.
 * Does nothing if another thread keeps the lock for a second. */
void state_run_in_handler(void (*work)(void));

/* Holds back the host's signals, so that none of its handlers finds the work half done. Pairs nest,
 * and need no lock. Nothing between them may wait for long. */
void signals_hold(void);
void signals_release(void);
void signals_to_hold(sigset_t *held);

/* Notes a failure after which nothing more can be recorded, though the file is still good. Before
 * the lock is given up, flush_unlock writes what has been counted, warns and stops. */
#define OUT_OF_MEMORY "Cannot allocate memory"
void state_give_up(const char *cause);
const char *state_trouble(void);
void state_forget_trouble(void);

/* Zeroed memory from calloc, and pages that cost nothing until touched. On failure they give up. */
void *state_allocate(size_t size);
void *state_map(size_t size);

/* Maps such pages into `*pages`, unless they are there. It needs no lock, and does not give up. */
bool state_map_once(void *_Atomic *pages, size_t size);

/* Grows a zero-filled array to hold `wanted` items. False, with the array intact, on failure. */
#define STATE_GROW(items, capacity, wanted)                                                        \
    state_grow(&(items), &(capacity), wanted, sizeof(__typeof__(*(items))))
bool state_grow(void *pointer, size_t *capacity, size_t wanted, size_t item_size);

#endif
