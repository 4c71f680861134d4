/* Which Ruby thread each native thread runs, and whether it holds Ruby's lock, the GVL. Ruby keeps
 * the first in a thread-local variable, which a signal handler must not read: that may allocate. */
#ifndef RUBY_THREADS_H
#define RUBY_THREADS_H

#include "recorder/vms/ruby/layout.h"

enum thread_state { HOLDS_GVL, WANTS_GVL, GAVE_UP_GVL };

struct found_thread {
    const struct context *context; /* NULL if the thread is not Ruby's, or has no frames */
    enum thread_state state;
};

/* These two need the GVL. */
void threads_follow(void);
void threads_stop_following(void);

/* By the native thread's id. Safe in a signal handler. The context may be read only while
 * collections_hold_still, since the collector frees it. */
struct found_thread threads_find(int32_t id);

/* The same for the calling thread, whose context cannot change meanwhile. */
const struct context *threads_own_context(void);

/* Whether Ruby threads may share native ones, as with RUBY_MN_THREADS=1 or a second Ractor. */
bool threads_are_shared(void);

#endif
