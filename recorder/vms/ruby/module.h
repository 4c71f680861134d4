/* The Jitstat module, for the program's own marks and phases, and for starting and stopping. */
#ifndef RUBY_MODULE_H
#define RUBY_MODULE_H

void module_define(void);

#endif
