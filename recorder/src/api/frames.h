/* Follows each thread's call stack, to know whose frame a site reports from. No lock is needed. */
#ifndef RECORDER_FRAMES_H
#define RECORDER_FRAMES_H

#include "recorder/src/store/threads.h"

/* A thread's frames are numbered from 1. Frame 0 is all zero, and stands for the empty stack. */
struct frame {
    uint32_t method;
    uint32_t tuple;
    uint32_t calls; /* the cell that counts calls of this method, signature and tuple */
    uint32_t serial;
};

/* False on failure. */
bool frames_make_room(struct thread *thread);

/* There must be room. */
static inline jitstat_frame frames_push(struct thread *thread, const struct frame *frame) {
    jitstat_frame handle = {++thread->depth, ++thread->frame_serial};
    thread->frames[handle.depth] = *frame;
    thread->frames[handle.depth].serial = handle.serial;
    thread->running = frame->calls;
    return handle;
}

/* NULL if the frame is no longer on the stack. */
const struct frame *frames_find(const struct thread *thread, jitstat_frame frame);

/* The innermost frame of the site's method, dropping those above it. NULL if there is none. */
const struct frame *frames_unwind_to(struct thread *thread, jitstat_site site);

#endif
