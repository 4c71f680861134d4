/* Reads the statistics at the moments that would lose or repeat counts: exit, fork and reset. */
#ifndef RUBY_LIFECYCLE_H
#define RUBY_LIFECYCLE_H

void lifecycle_start(void);

#endif
