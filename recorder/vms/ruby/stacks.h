/* Puts Ruby's frames into a sample. All of it is safe in a signal handler, while
 * collections_hold_still. */
#ifndef RUBY_STACKS_H
#define RUBY_STACKS_H

#include "jitstat.h"
#include "recorder/vms/ruby/layout.h"

/* All that a sample needs of a frame. One that runs nothing has neither method nor bytecode. */
struct frame_copy {
    const struct method_entry *c_method;
    const struct iseq *iseq;
    const VALUE *pc; /* NULL if it is stale */
};

struct frame_copy stacks_copy(const struct frame *frame);

/* False once the stack is full. */
bool stacks_push(jitstat_sample *sample, struct frame_copy frame);

/* Pushes `frame` and its callers. */
void stacks_push_from(jitstat_sample *sample, const struct context *context,
                      const struct frame *frame, bool has_stale_pc);

#endif
