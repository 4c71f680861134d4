/* From JITSTAT_TRACE to a file name. Results have room for PATH_MAX bytes; failures set errno. */
#ifndef RECORDER_TRACE_PATH_H
#define RECORDER_TRACE_PATH_H

#include <stdbool.h>

/* Anchors a relative pattern, so that a later chdir does not move a child's trace. */
bool trace_path_absolute(char *pattern, const char *requested);

bool trace_path_has_pid(const char *pattern);

/* Attempt 0 is trace.mp, attempt 1 is trace.PID.mp, and later ones are trace.PID-2.mp and so on.
 * Where the pattern has %p, the id goes there instead. */
bool trace_path_expand(char *path, const char *pattern, int attempt);

#endif
