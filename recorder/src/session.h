/* The recording's life from start to exit, and the one lock that guards all shared state.
 * Functions of the other private headers need that lock, unless they say otherwise. */
#ifndef RECORDER_SESSION_H
#define RECORDER_SESSION_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Initial-exec, so that touching one never allocates, even in a signal handler. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Keeps two stores in order, so that a crash flush that interrupts this thread between them neither
 * follows a bad pointer nor counts anything twice. */
#define CRASH_FENCE() atomic_signal_fence(memory_order_seq_cst)

/* Takes the lock, starting the recording if need be, and shields errno and cancellation until
 * session_leave. False, without the lock, if nothing is being recorded or if this thread is
 * already inside, as when the host's own malloc calls the recorder. */
bool session_enter(void);

/* The same, but it never starts a recording. */
bool session_enter_if_running(void);

void session_leave(void);

/* These two need no lock. */
bool session_is_off(void);
void session_warn(const char *what, const char *cause);

/* Warns, and stops recording for good. */
void session_fail(const char *what, const char *cause);

/* The same for a failure that leaves the file usable: it first writes what has been counted. */
void session_give_up(const char *cause);

/* calloc that fails the session instead of leaving that to each caller. */
void *session_allocate(size_t size);

/* Grows a zero-filled array to hold `wanted` items. False, with the array intact, on failure. */
#define SESSION_GROW(items, capacity, wanted)                                                      \
    session_grow(&(items), &(capacity), wanted, sizeof(__typeof__(*(items))))
bool session_grow(void *pointer, size_t *capacity, size_t wanted, size_t item_size);

bool session_wants_detail(void);

#endif
