/* Sentences for whoever reads the trace, each written once. */
#ifndef RECORDER_NOTICES_H
#define RECORDER_NOTICES_H

/* Does nothing unless the state is RUNNING. */
void notices_add(const char *sentence);

/* For a new trace, which has none. */
void notices_restart(void);

#endif
