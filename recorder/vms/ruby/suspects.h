/* Causes that samples reveal, for when the JIT's own statistics are off. */
#ifndef RUBY_SUSPECTS_H
#define RUBY_SUSPECTS_H

#include "recorder/vms/ruby/activity.h"

/* These note what, if anything, is slowing the innermost frame. They are safe in a signal handler.
 */
void suspects_examine(const struct frame *frame, enum activity activity);
void suspects_examine_c_method(const struct frame *frame, const struct method_entry *entry);

/* Says that this bytecode's time in the interpreter is explained by an exit or a refusal. */
void suspects_excuse(const struct iseq *iseq);

/* Between these, what is noted is counted as misses now and then. */
void suspects_start(void);
void suspects_stop(void);

/* Counts it now. The second also counts what is held back in case its code is yet compiled. */
void suspects_record(void);
void suspects_settle(void);

#endif
