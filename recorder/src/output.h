/* The trace file and stderr: the only places where the recorder touches the host's descriptors. */
#ifndef RECORDER_OUTPUT_H
#define RECORDER_OUTPUT_H

#include "format/writer.h"

/* Remembers JITSTAT_TRACE as an absolute path. Returns 0 or an errno value. */
int output_configure(const char *requested);

/* Opens the file and writes the header, or fails the session. */
bool output_open(bool forked);

/* Closes the file without writing what is buffered. */
void output_abandon(void);

struct trace_writer *output_writer(void);
const char *output_path(void);

/* Remembers which file stderr is: once the host has reused that number, warnings are dropped. */
void output_note_stderr(void);

/* Writes one line, made of the parts up to a NULL. */
void output_warn(const char *const *parts);

#endif
