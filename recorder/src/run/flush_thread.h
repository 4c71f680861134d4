/* The recorder's one thread. It flushes at intervals, drains rings that are filling up, writes to
 * the file, digests source files, finds threads to sample, looks for waits and does chores. */
#ifndef RECORDER_FLUSH_THREAD_H
#define RECORDER_FLUSH_THREAD_H

#include <stdbool.h>

/* 0 means that there is never a thread. */
void flush_thread_configure(long interval_ms);

/* Starts the thread or tells it to end, as the state of the recording now asks. */
void flush_thread_update(void);

/* In a forked child, where the thread does not exist. */
void flush_thread_forget(void);

/* The rest are called without the lock. */

/* Waits for a thread that was told to end. */
void flush_thread_reap(void);

bool flush_thread_is_running(void);

/* Counts the host's requests to have no thread, for the next update. */
void flush_thread_request_stop(int change);

#endif
