/* Turns a JIT on for a program that chose no JIT, since without one there is little to count. */
#ifndef RUBY_DEFAULT_JIT_H
#define RUBY_DEFAULT_JIT_H

void default_jit_enable(void);

#endif
