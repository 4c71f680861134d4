#include "recorder/src/api/frames.h"

#include "recorder/src/run/session.h"
#include "recorder/src/store/definitions.h"

/* A stack this deep means that the VM never reports leaving, so it starts again from empty. */
enum { MOST_FRAMES = 256 * 1024 };

static void grow(struct thread *thread) {
    struct frame top = *thread->top;
    size_t used = thread->frame_capacity;
    if (!STATE_GROW(thread->frames, thread->frame_capacity, used + 1))
        return;
    for (size_t depth = used; depth < thread->frame_capacity; depth++)
        thread->frames[depth].handle = depth;
    thread->top = &thread->frames[depth_of(&top)];
    *thread->top = top;
    thread->last_frame = &thread->frames[thread->frame_capacity - 1];
}

bool frames_make_room(struct thread *thread) {
    if (depth_of(thread->top) == MOST_FRAMES - 1)
        thread->top = thread->frames;
    if (thread->top == thread->last_frame && session_enter()) {
        grow(thread);
        session_leave();
    }
    return thread->top != thread->last_frame;
}

static uint64_t packed(jitstat_frame frame) {
    return (uint64_t)frame.serial << 32 | frame.depth;
}

struct frame *frames_find(const struct thread *thread, jitstat_frame frame) {
    bool is_there = frame.depth - 1 < depth_of(thread->top) &&
                    thread->frames[frame.depth].handle == packed(frame);
    return is_there ? &thread->frames[frame.depth] : NULL;
}

static uint32_t method_of(struct thread *thread, jitstat_site site) {
    struct memo_key key = {MEMO_METHOD, site.index, 0};
    uint64_t answer = threads_recall(thread, key);
    if (answer == 0 && session_enter()) {
        const struct definition *definition = definitions_get(TRACE_SITE, site.index);
        answer = 1 + (uint64_t)(definition ? definition->event.site.method : 0);
        memo_keep(&thread->memo, key, answer);
        session_leave();
    }
    return answer ? (uint32_t)(answer - 1) : 0;
}

const struct callee *frames_unwind_to(struct thread *thread, jitstat_site site) {
    uint32_t method = depth_of(thread->top) > 0 ? method_of(thread, site) : 0;
    for (struct frame *frame = thread->top; depth_of(frame) > 0; frame--) {
        if (frame->callee.method == method) {
            thread->top = frame;
            return &frame->callee;
        }
    }
    return NULL;
}

/* The thread that forked has its frames back only once it has joined the child. */
__attribute__((noinline)) static void leave_slowly(jitstat_frame frame) {
    struct thread *thread = this_thread ? this_thread : session_thread();
    struct frame *found = thread ? frames_find(thread, frame) : NULL;
    if (found)
        thread->top = found - 1;
}

void jitstat_leave(jitstat_frame frame) {
    struct thread *thread = this_thread_or_none;
    if (__builtin_expect(thread->top->handle == packed(frame), 1))
        thread->top--;
    else if (frame.depth != 0)
        leave_slowly(frame);
}
