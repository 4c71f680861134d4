/* Ruby's collections as cycles, slices and phases. */
#ifndef RUBY_COLLECTIONS_H
#define RUBY_COLLECTIONS_H

#include <stdbool.h>
#include <stdint.h>

void collections_start(void);
void collections_stop(void);

/* The cycle under way belongs to the parent's trace. */
void collections_disown_cycle(void);

/* Ends the cycle under way in the trace, although Ruby may have more to sweep. */
void collections_close_cycle(void);

/* False for a collector other than the default one, which has other events. */
bool collections_are_followed(void);

/* A sentence for the trace's description if they are not followed, and otherwise "". */
const char *collections_shortfall(void);

bool collections_are_at_rest_or_sweeping(void);

/* These three are safe in a signal handler. If the second gives true, then until the third no
 * object moves, and none that is alive now is freed. */
bool collections_are_on_this_thread(void);
bool collections_hold_still(void);
void collections_release(void);

#endif
