/* Decides when the JIT's statistics are read. Only a thread that holds Ruby's lock can read them,
 * so a chore keeps the time and asks. */
#ifndef RUBY_POLLING_H
#define RUBY_POLLING_H

#include <stdbool.h>
#include <stdint.h>

/* An interrupt makes compiled code exit, and a long loop then stays in the interpreter. So a read
 * that is due waits this many rests for an exit that happens anyway, and only then interrupts. */
void polling_start(void (*read_statistics)(void), unsigned patience);

/* After this, Ruby is not interrupted again, and the calls below read nothing. */
void polling_stop(void);
bool polling_is_on(void);

/* These need Ruby's lock. */
bool polling_is_due(void);
void polling_serve(void);

/* For a hook that compiled code has called at `pc`. It does nothing if that is not safe now. */
void polling_serve_in_compiled_code(const uintptr_t *pc);

#endif
