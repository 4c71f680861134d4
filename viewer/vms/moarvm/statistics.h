/* The "Latest statistics" blocks of a spesh log. Each repeats a frame's figures so far, so what
 * goes in the trace is their growth since the frame's last block. */
#ifndef VIEWER_VMS_MOARVM_STATISTICS_H
#define VIEWER_VMS_MOARVM_STATISTICS_H

#include "viewer/vms/moarvm/frames.h"

struct statistics;

struct statistics *statistics_new(struct frames *frames);
void statistics_free(struct statistics *statistics);

/* The VM has taken in one more log of one thread, and lists the frames that it touched. */
void statistics_begin_update(struct statistics *statistics);

/* A block that is begun and not ended adds nothing. */
void statistics_begin_block(struct statistics *statistics, struct frame *frame);
bool statistics_read(struct statistics *statistics, struct trace_text line);
void statistics_end_block(struct statistics *statistics, uint64_t time);

#endif
