/* Starts and stops the parts of the adapter, in the order that they need. */
#ifndef RUBY_RECORDING_H
#define RUBY_RECORDING_H

#include "recorder/vms/common/mode.h"
#include "recorder/vms/ruby/hooks.h"

/* Once, before the first recording. */
void recording_prepare(struct hooks *hooks);

/* Follows Ruby into the trace that has just begun. `is_first` means that it began with Ruby, so
 * that what Ruby has counted so far belongs in it. */
void recording_begin(bool is_first, struct mode mode);

/* Records all that is held back, since the process may be about to end without notice. */
void recording_settle(void);

/* Records all that is left. The trace itself stays open. */
void recording_end(void);

#endif
