/* What the host programs share. Each runs the scenario that its first argument names. */
#ifndef TESTS_HOSTS_HOST_H
#define TESTS_HOSTS_HOST_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "jitstat.h"
#include "tests/hosts/check.h"

#define SCENARIO(function) (strcmp(argv[1], #function) == 0 ? (function(), true) : false)

/* Adds to the counter and the opcode of this name, and runs its phase as many times. It checks that
 * errno and the signal mask are as they were. */
void work(const char *name, int times);

/* Starts a thread that works on "background" for ever, and waits for its first round. */
void start_background_work(void);

pthread_t start_thread(void *(*run)(void *), void *argument);
int count_threads(void);

/* Checks that the child exits with status 0. */
void wait_for(pid_t child);

long long read_clock(clockid_t clock);

/* Uses so much of the thread's CPU time, and returns how much it was. It checks that errno stays as
 * it was. */
long long spin(long long nanoseconds);

/* Waits until some flush has written all that was recorded before this call. */
void await_flush(void);

#endif
