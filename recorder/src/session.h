/* The recording's life from start to exit, and the one lock that guards all shared state.
 * Functions of the other private headers need that lock, unless they say otherwise. */
#ifndef RECORDER_SESSION_H
#define RECORDER_SESSION_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

/* Initial-exec, so that touching one never allocates, even in a signal handler. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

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

/* Gives up the lock until `wake` is signalled or `deadline` passes. */
void session_wait(pthread_cond_t *wake, const struct timespec *deadline);

/* calloc that fails the session instead of leaving that to each caller. */
void *session_allocate(size_t size);

/* Grows a zero-filled array to hold `wanted` items. NULL, with the array intact, on failure. */
void *session_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Fails the session for a lack of memory, from outside the lock. */
void session_report_no_memory(void);

bool session_wants_detail(void);

#endif
