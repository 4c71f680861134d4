/* Wraps methods of Ruby. A wrapper is a C method of any arity that calls overrides_call_original.
 */
#ifndef RUBY_OVERRIDES_H
#define RUBY_OVERRIDES_H

#include <ruby.h>

typedef VALUE override(int count, VALUE *arguments, VALUE self);

/* A new module whose methods come before the singleton methods of `module`. */
VALUE overrides_of(VALUE module);

/* Wraps a function of Kernel, called both bare and as Kernel.name. */
void overrides_wrap_global(const char *name, override *wrapper);

VALUE overrides_call_original(int count, const VALUE *arguments);

/* RubyVM::YJIT or RubyVM::ZJIT by its last name, or nil in a Ruby built without it. */
VALUE overrides_jit_module(const char *name);

#endif
