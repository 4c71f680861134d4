/* The part of inspect() that is about attributes and globals. */
#ifndef CPYTHON_INSPECT_ATTRIBUTES_H
#define CPYTHON_INSPECT_ATTRIBUTES_H

#include "occasion.h"

void inspect_attribute(const struct occasion *occasion, struct clue *clue, struct kind *kind);
void inspect_global(const struct occasion *occasion, struct clue *clue, struct kind *kind);

void kind_of_receiver(PyObject *receiver, struct kind *kind);

#endif
