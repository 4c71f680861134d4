/* Reports Ruby's objects, and the buffers that it takes from malloc, as they come and go. */
#ifndef RUBY_ALLOCATIONS_H
#define RUBY_ALLOCATIONS_H

/* These need the GVL, and threads_follow between them. */
void allocations_start(void);
void allocations_stop(void);

#endif
