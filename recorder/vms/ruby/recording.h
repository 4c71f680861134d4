/* Starts and stops the parts of the adapter, in the order that they need. */
#ifndef RUBY_RECORDING_H
#define RUBY_RECORDING_H

#include <stdbool.h>

/* Follows Ruby into the trace that has just begun. `is_first` means that it began with Ruby, so
 * that what Ruby has counted so far belongs in it. */
void recording_begin(bool is_first, bool has_samples);

/* Records all that is left. The trace itself stays open. */
void recording_end(void);

#endif
