/* Looks at the operands of an instruction that is about to run, for a cause. */
#ifndef CPYTHON_INSPECT_H
#define CPYTHON_INSPECT_H

#include "occasion.h"

/* Start with a zeroed clue and kind. */
void inspect(const struct occasion *occasion, struct clue *clue, struct kind *kind);

#endif
