/* The VM's jobs for the recorder's thread. They have a lock of their own, which is held while one
 * runs. So none of this may be called with the recorder's lock. */
#ifndef RECORDER_CHORES_H
#define RECORDER_CHORES_H

#include "jitstat.h"

bool chores_add(jitstat_chore *function, void *context);
void chores_remove(jitstat_chore *function);

/* This one may be called with any lock. */
bool chores_exist(void);

/* Runs those that are due, and returns the time until the next is. */
uint64_t chores_run(void);

/* Around a fork, so that the child inherits no chore half done. */
void chores_hold(void);
void chores_release(void);

#endif
