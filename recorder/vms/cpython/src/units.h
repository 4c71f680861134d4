/* Which units are libraries, and the text of code that has no file. */
#ifndef CPYTHON_UNITS_H
#define CPYTHON_UNITS_H

#include "internals.h"

/* Also learns what it can of the code that exists already. */
void units_start(bool is_profile);

/* Whether a file is frozen or in the standard library. Safe in a signal handler. */
bool unit_is_standard(const char *file);

/* Code that a library generates is a library's too. */
enum owner { USER_CODE, LIBRARY_CODE, STANDARD_CODE };

struct unit {
    const char *name;
    enum owner owner;
};

/* `file` is the code's co_filename. Safe in a signal handler. */
struct unit unit_of(const PyCodeObject *code, const char *file);

/* For code that has just been made, while the call that compiles it is still on the stack. */
void units_see_new_code(PyCodeObject *code);
void units_see_dying_code(const PyCodeObject *code);

/* This waits for the end of a recording, since only then is it known that a name such as
 * "<string>" has stood for one text alone. It needs no interpreter. */
void units_hand_over_texts(void);

#endif
