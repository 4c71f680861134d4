/* The calls that allocated, as V8's sampling heap profiler gave them to preload.js. */
#ifndef VIEWER_VMS_V8_HEAP_H
#define VIEWER_VMS_V8_HEAP_H

#include "viewer/vms/v8/isolate.h"

bool read_heap(struct isolate *isolate, struct trace_text fields);

#endif
