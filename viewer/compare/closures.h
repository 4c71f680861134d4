/* A lambda or generator that is written on the line that runs it is a part of that line. The
 * function to name is the one that has the line. */
#ifndef VIEWER_COMPARE_CLOSURES_H
#define VIEWER_COMPARE_CLOSURES_H

#include "viewer/model/samples.h"

/* VMs make up names for them that a program could not give. In minified code, where all is on one
 * line, only this tells them from other functions. */
static inline bool method_is_nameless(const struct method *method) {
    const char *dot = strrchr(method->name, '.');
    return !*method->name || strpbrk(dot ? dot : method->name, "<( ");
}

/* The frame whose line has this frame's method. Its site is NULL if that is no such closure. */
static inline struct stack frame_enclosing(struct stack frame) {
    const struct method *inner = frame.site->method;
    if (method_is_native(inner) || !method_is_nameless(inner))
        return (struct stack){0};
    do
        frame = frame_above(frame);
    while (frame.site && (!frame.site->method || method_is_native(frame.site->method)));
    return frame.site && frame.site->method != inner && frame.site->method->unit == inner->unit &&
                   frame.site->line == inner->line
               ? frame
               : (struct stack){0};
}

#endif
