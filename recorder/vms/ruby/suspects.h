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

/* Counts what was noted as misses. Any thread may call it. */
void suspects_record(void);

/* Drops what was noted, in a forked child. */
void suspects_disown(void);

#endif
