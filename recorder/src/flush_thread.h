/* The recorder's one thread: it flushes at intervals, and drains rings that are filling up. */
#ifndef RECORDER_FLUSH_THREAD_H
#define RECORDER_FLUSH_THREAD_H

/* 0 means that there is never a thread. */
void flush_thread_configure(long interval_ms);

/* Starts the thread or tells it to end, as the state of the session now asks. */
void flush_thread_update(void);

/* Waits for a thread that was told to end. Call it without the lock. */
void flush_thread_reap(void);

/* Asks for the rings to be drained. It needs no lock. */
void flush_thread_nudge(void);

/* In a forked child, where the thread does not exist. */
void flush_thread_forget(void);

#endif
