/* Ruby's collections as cycles, slices and phases. */
#ifndef RUBY_COLLECTIONS_H
#define RUBY_COLLECTIONS_H

#include <stdbool.h>
#include <stdint.h>

void collections_start(void);
void collections_stop(void);

/* The cycle under way belongs to the parent's trace. */
void collections_disown_cycle(void);

/* False for a collector other than the default one, which has other events. */
bool collections_are_followed(void);

/* A sentence for the trace's description if they are not followed, and otherwise "". */
const char *collections_shortfall(void);

bool collections_are_at_rest_or_sweeping(void);

/* These three are for a signal handler. If the second gives true, no object moves until the third.
 */
bool collections_are_on_this_thread(void);
bool collections_hold_still(void);
void collections_release(void);

#endif
