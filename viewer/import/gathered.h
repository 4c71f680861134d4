/* Holds the counts and the changes of compiled code that a log gives one at a time, and in no
 * strict order, until they can be written.
 *
 * Counts are added up by flush. Of a method's history, the first and the latest events are kept.
 * Both take memory that does not grow with the log's length. */
#ifndef VIEWER_IMPORT_GATHERED_H
#define VIEWER_IMPORT_GATHERED_H

#include <glib.h>

#include "format/event.h"

struct amount {
    uint64_t time; /* of its flush */
    uint64_t value;
    uint32_t cell;
};

struct gathered *gathered_new(void);
void gathered_free(struct gathered *gathered);

/* True when so many amounts are held that some should be taken. */
bool gathered_add(struct gathered *gathered, struct amount amount);
void gathered_add_event(struct gathered *gathered, struct trace_code code);

/* Each removes what is held, and returns it in order of time as a new array. The latest flush can
 * be left behind, since the process may yet end before that flush's time. */
GArray *gathered_take_amounts(struct gathered *gathered, bool keep_latest_flush);
GArray *gathered_take_events(struct gathered *gathered);

#endif
