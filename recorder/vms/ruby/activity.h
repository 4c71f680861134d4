/* What kind of machine code a Ruby thread was running when a signal came. */
#ifndef RUBY_ACTIVITY_H
#define RUBY_ACTIVITY_H

#include "recorder/vms/ruby/layout.h"

enum activity {
    INTERPRETING, /* or in a function that the interpreter called */
    RUNNING_COMPILED_CODE,
    HELPING_COMPILED_CODE, /* in a function of Ruby's that compiled code called */
    ENTERING_FROM_C,       /* on the way into or out of bytecode that C called */
    COMPILING,
    UNKNOWN_ACTIVITY
};

/* `address` is anywhere in the interpreter's main function. */
void activity_prepare(const void *address);

/* Whether it is in one of the adapter's hooks. Safe in a signal handler. */
bool activity_is_ours(const void *ucontext);

/* Safe in a signal handler, if the thread's innermost frame runs bytecode. */
enum activity activity_of(const void *ucontext, const struct context *context);

#endif
