/* Checks layout.h against the Ruby that is running. */
#ifndef RUBY_SELF_TEST_H
#define RUBY_SELF_TEST_H

#include <ruby.h>

/* It runs two lines of Ruby, too few times to get them compiled, and cannot crash on a wrong
 * layout. `module` is Jitstat. */
void self_test_run(VALUE module);

/* A RubyVM::InstructionSequence of this source, whatever options the program has set. */
VALUE self_test_compile(const char *source);

/* NULL if this Ruby's frames can be read, and otherwise why not. */
const char *self_test_fault(void);

#endif
