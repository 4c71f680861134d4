/* The Jitstat module, for the program's own marks and phases. */
#ifndef RUBY_MODULE_H
#define RUBY_MODULE_H

#include <ruby.h>

VALUE module_define(void);

#endif
