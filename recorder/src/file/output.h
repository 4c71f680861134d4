/* The way from the writer to the file. What is encoded under the lock only joins a queue, and is
 * written later by a thread that can afford to wait. */
#ifndef RECORDER_OUTPUT_H
#define RECORDER_OUTPUT_H

#include <stdatomic.h>

#include "format/writer.h"
#include "recorder/src/file/claim.h"

/* Claims a file and writes the header. Returns 0 or an errno value. */
int output_open(enum claimant claimant);

/* Closes the file without writing what is queued. */
void output_close(void);

/* The same in a forked child, where the queue is the parent's. */
void output_forget(void);

struct trace_writer *output_writer(void);

/* While sealed, what joins the queue stays there, so the file ends with what it has now. */
void output_seal(bool sealed);

/* The rest need no lock, and should be called without it. */

/* Bytes in the queue. */
uint64_t output_backlog(void);

/* Writes all that is queued now. A failure warns, and stops the recording. */
void output_drain(void);

/* The same, but it leaves the rest for later once `*abandon` is set. */
void output_drain_unless(const atomic_bool *abandon);

/* The same, but it waits no more than a second for the file or for another thread. */
void output_drain_in_handler(void);

#endif
