/* The CPU time that profiling takes, and how much more it may. None of it needs the lock, and all
 * is safe in a signal handler. */
#ifndef RECORDER_BUDGET_H
#define RECORDER_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

enum own_work { WORK_SAMPLES, WORK_WAITS, WORK_ALLOCATIONS, WORK_PROBES, WORK_FLUSHES, OWN_WORKS };

/* For time that one of the program's threads has just spent on profiling. The second returns what
 * the calling thread has been charged since it last asked, which its samples must not weigh. */
void budget_charge(uint64_t nanoseconds);
uint64_t budget_take_thread_charges(void);

/* Times a stretch of own work on the calling thread, and charges it. Pairs nest. The end of the
 * outermost returns the time, and any other 0. */
void budget_begin(void);
uint64_t budget_end(void);
bool budget_is_in_own_work(void);

/* Files time under one of the recorder's names, where it waits for the flush to take it. */
void budget_file(enum own_work work, uint64_t nanoseconds);
uint64_t budget_filed(enum own_work work);
uint64_t budget_take_filed(enum own_work work);

/* For time that a sample has weighed, and that has turned out to be own work. */
void budget_file_sampled(enum own_work work, uint64_t nanoseconds);

/* For the recorder's thread: files, and returns, all its CPU time since the last lap. */
uint64_t budget_lap(enum own_work work);

/* The program's own CPU time earns more budget. */
void budget_earn(uint64_t program_time);
bool budget_has_room(void);

/* All that has been charged, or timed in laps. */
uint64_t budget_total(void);

/* For a new trace. */
void budget_restart(void);

#endif
