/* Makes a trace of counts of calls that a VM left in files of its own format. */
#ifndef VIEWER_RECORD_CALL_COUNTS_H
#define VIEWER_RECORD_CALL_COUNTS_H

#include "viewer/record/harvest.h"

struct call_counts;

/* Gives `read` each file of the harvest that has this ending. */
void call_counts_collect(struct harvest *harvest, const char *suffix,
                         void (*read)(struct call_counts *counts, const char *path));

void call_counts_add(struct call_counts *counts, struct trace_method method, uint64_t calls);

#endif
