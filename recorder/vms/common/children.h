/* Warns of a child that runs the same VM and will not be recorded. Its environment is the program's
 * business, so it is never changed. */
#ifndef ADAPTER_CHILDREN_H
#define ADAPTER_CHILDREN_H

#include <stdbool.h>

/* How a child comes to load the adapter. */
struct inheritance {
    const char *vm;        /* the VM's program with no version, as in a script's #! line */
    const char *variable;  /* the one that loads the adapter */
    const char *mark;      /* a part of its value, if it does */
    const char *variables; /* those to pass on, besides jitstat's own, in words */
};

enum { CHILD_WORDS = 16 };

struct child {
    const char *words[CHILD_WORDS + 1]; /* the start of its command, and then NULL */
    const char *trace;  /* its JITSTAT_TRACE, or NULL; "" leaves it out on purpose */
    const char *loader; /* its value of `variable`, or NULL */
    const char *remedy; /* if its own options keep the adapter out, what to do */
};

/* Whether a program of this name is the VM itself, as python3.14 is for python. */
bool children_is_vm(const struct inheritance *inheritance, const char *program);

/* Whether this process's own environment loads the adapter. */
bool children_inherit(const struct inheritance *inheritance);

/* Names each command once, and five at most. Calls must not overlap. */
void children_check(const struct inheritance *inheritance, const struct child *child);

#endif
