/* V8's samples, which it calls ticks. */
#ifndef VIEWER_VMS_V8_TICKS_H
#define VIEWER_VMS_V8_TICKS_H

#include "viewer/vms/v8/isolate.h"

struct ticks *ticks_new(void);
void ticks_free(struct ticks *ticks);

void ticks_set_interval(struct ticks *ticks, uint64_t nanoseconds);

/* Takes the fields after the first. False if they are not understood. */
bool read_tick(struct isolate *isolate, struct trace_text fields);

/* At the end of the log. */
void write_remaining_ticks(struct isolate *isolate);

#endif
