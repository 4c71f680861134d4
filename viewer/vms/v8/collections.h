/* V8's pauses, from the JSON that --trace-event-categories writes for a whole process.
 *
 * They wait in a temporary file until the log of their isolate says how its clock relates to
 * theirs.
 */
#ifndef VIEWER_VMS_V8_COLLECTIONS_H
#define VIEWER_VMS_V8_COLLECTIONS_H

#include "viewer/import/output.h"

struct thread_clock {
    uint64_t pid;
    uint64_t thread;
    uint64_t origin; /* the microsecond of the events' clock at which the trace's is 0 */
};

struct collections *collections_new(struct output *output);
void collections_free(struct collections *collections);

/* Takes the JSON in parts of any size. */
void collections_read(struct collections *collections, const char *bytes, size_t size);

void collections_end_file(struct collections *collections);

/* Takes the fields of a gc record of the companion's, for the thread whose log is being read. It is
 * used if the JSON ends before it, as when a signal ended the process. */
bool collections_read_pause(struct collections *collections, struct trace_text fields);

/* Writes the pauses of one thread into the current process, and moves `end` past them. Returns how
 * many there were. */
uint64_t collections_write(struct collections *collections, struct thread_clock clock,
                           uint64_t *end);

/* Finds a thread whose pauses have not been written. Its origin is its first pause. */
bool collections_find_unwritten(const struct collections *collections, struct thread_clock *clock);

#endif
