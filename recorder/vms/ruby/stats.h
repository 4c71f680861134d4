/* Copies the running JIT's statistics into the recorder. These calls need Ruby's lock, and
 * allocate Ruby objects but run no Ruby code. */
#ifndef RUBY_STATS_H
#define RUBY_STATS_H

/* Records the gauges, and all that the counters have gained since they were last read. */
void stats_record(void);

/* Reads the counters and records nothing, because a fork or a reset has come between. */
void stats_skip(void);

/* Writes the trace's description, with what this way of running Ruby leaves out. */
void stats_describe(void);

#endif
