/* Reads running bytecode in a signal handler. `pc` is a frame's, and so just past an instruction.
 */
#ifndef RUBY_BYTECODES_H
#define RUBY_BYTECODES_H

#include "recorder/vms/ruby/layout.h"

/* Call it first. It gives an address in the interpreter's main function. */
const void *bytecodes_prepare(void);

/* NULL unless that instruction calls a method. */
const struct call_data *bytecodes_call_before(const struct iseq *iseq, const VALUE *pc);

bool bytecodes_use_instance_variable(const struct iseq *iseq, const VALUE *pc);
bool bytecodes_are_in_loop(const struct iseq *iseq, const VALUE *pc);

#endif
