/* Writes an account: a part of a trace that holds what jitview learned of a run as a whole. */
#ifndef VIEWER_RECORD_ACCOUNT_WRITER_H
#define VIEWER_RECORD_ACCOUNT_WRITER_H

#include <stdio.h>

#include "format/event.h"

struct account_writer *account_begin(FILE *trace, uint64_t start_unix_ns);

/* Returns the ref, which is the same for the same definition. */
uint32_t account_define(struct account_writer *account, const struct trace_event *event);

void account_count(struct account_writer *account, uint64_t time, struct trace_cell cell,
                   uint64_t value);

/* Frees the writer. A failure shows in the file's error flag. */
void account_end(struct account_writer *account, uint64_t time);

#endif
