/* Finds the object whose attribute a site used. By the next event it has left the stack, so it is
 * read from the variable that it was loaded from. */
#ifndef CPYTHON_RECEIVERS_H
#define CPYTHON_RECEIVERS_H

#include "flow.h"

enum source {
    NOT_COVERED, /* on any path: the site gets no types */
    OVERWRITTEN, /* on this path: the hit's type is unknown */
    IN_LOCAL,
    IN_CELL,
    IN_GLOBAL,
    IN_NAME
};

struct receiver {
    enum source source;
    uint32_t index; /* of the local or the name */
};

/* Where the receiver of one step of a route will be when the route ends. */
struct receiver receiver_at(const struct flow *flow, struct route route, uint32_t step);

/* Borrowed, or NULL if it cannot be read. */
PyObject *receiver_read(struct receiver receiver, const vm_frame *frame);

#endif
