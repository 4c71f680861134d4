/* Follows each thread's call stack, to know whose frame a site reports from. No lock is needed. */
#ifndef RECORDER_FRAMES_H
#define RECORDER_FRAMES_H

#include "recorder/src/store/threads.h"

/* False on failure. */
bool frames_make_room(struct thread *thread);

static inline uint32_t depth_of(const struct frame *frame) {
    return (uint32_t)frame->handle;
}

/* There must be room. Gives the frame's handle. */
static inline uint64_t frames_push(struct thread *thread, const struct callee *callee) {
    struct frame *frame = ++thread->top;
    frame->callee = *callee;
    return frame->handle += UINT64_C(1) << 32;
}

static inline jitstat_frame frame_handle(uint64_t handle) {
    return (jitstat_frame){(uint32_t)handle, (uint32_t)(handle >> 32)};
}

/* NULL if the frame is no longer on the stack. */
struct frame *frames_find(const struct thread *thread, jitstat_frame frame);

/* The innermost frame of the site's method, dropping those above it. NULL if there is none. */
const struct callee *frames_unwind_to(struct thread *thread, jitstat_site site);

#endif
