/* One run of one instruction, as the rules of a probe see it.
 *
 * No rule runs the program's code, and none changes an object. In particular no __dict__ is asked
 * for, since that would make the very cause that is looked for. */
#ifndef CPYTHON_OCCASION_H
#define CPYTHON_OCCASION_H

#include "causes.h"
#include "methods.h"

/* What the earlier runs in one probe have shown of a class. */
struct class_note {
    const PyTypeObject *class; /* only compared */
    unsigned version;
    bool was_written;
};

enum { MOST_CLASS_NOTES = 24 };

struct occasion {
    const vm_frame *frame;
    const struct method *method;
    const struct instruction *instruction;
    uint32_t depth;     /* of the operand stack */
    PyObject *name;     /* of the attribute or the global, or NULL */
    PyObject *callable; /* NULL unless it is a call */
    struct class_note *notes;
};

/* What CPython specialises a site for: a class, a function, or the types of the operands. */
struct kind {
    uint64_t key;
    char name[96];
    char family[96];    /* for a class, its topmost base that is written in Python */
    enum cause if_many; /* the cause when a site sees more than one kind */
};

/* 0 is the top of the stack. Borrowed, and None where there is no object. */
static inline PyObject *operand(const struct occasion *occasion, uint32_t from_top) {
    uint32_t end = (uint32_t)occasion->method->code->co_nlocalsplus + occasion->depth;
    PyObject *object =
        from_top < occasion->depth ? vm_frame_local(occasion->frame, end - 1 - from_top) : NULL;
    return object ? object : Py_None;
}

#endif
