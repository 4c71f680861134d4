/* The lines of V8's log that make code and throw it away. Each takes the fields after the first,
 * and is false if they are not understood. */
#ifndef VIEWER_VMS_V8_HISTORY_H
#define VIEWER_VMS_V8_HISTORY_H

#include "viewer/vms/v8/isolate.h"

bool read_code_creation(struct isolate *isolate, struct trace_text fields);
bool read_code_source_info(struct isolate *isolate, struct trace_text fields);
bool read_code_deopt(struct isolate *isolate, struct trace_text fields);

/* Whether a code-creation line stops within a function's name, which may hold line ends. */
bool code_creation_is_unfinished(struct trace_text fields);

/* Puts the newest code in the trace. */
void settle_newest_code(struct isolate *isolate);

#endif
