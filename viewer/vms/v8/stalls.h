/* A stall is a long turn of the event loop. Each becomes a span, and a phase of its samples. */
#ifndef VIEWER_VMS_V8_STALLS_H
#define VIEWER_VMS_V8_STALLS_H

#include "viewer/vms/v8/isolate.h"

struct stalls *stalls_new(void);
void stalls_free(struct stalls *stalls);

bool read_stall(struct isolate *isolate, struct trace_text fields);

/* Blames the lines whose stalls held up other work. At the end of the log. */
void write_stalls(struct isolate *isolate);

#endif
