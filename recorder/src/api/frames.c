#include "recorder/src/api/frames.h"

#include "recorder/src/run/session.h"
#include "recorder/src/store/definitions.h"

/* A stack this deep means that the VM never reports leaving, so it starts again from empty. */
enum { MOST_FRAMES = 256 * 1024 };

static void set_depth(struct thread *thread, uint32_t depth) {
    thread->depth = depth;
    thread->running = thread->frames[depth].calls;
}

bool frames_make_room(struct thread *thread) {
    if (thread->depth == MOST_FRAMES)
        set_depth(thread, 0);
    if (thread->depth < thread->most_depth)
        return true;
    if (!session_enter())
        return false;
    if (STATE_GROW(thread->frames, thread->frame_capacity, thread->depth + (size_t)2))
        thread->most_depth = thread->frame_capacity > MOST_FRAMES
                                 ? MOST_FRAMES
                                 : (uint32_t)thread->frame_capacity - 1;
    session_leave();
    return thread->depth < thread->most_depth;
}

const struct frame *frames_find(const struct thread *thread, jitstat_frame frame) {
    bool is_there =
        frame.depth - 1 < thread->depth && thread->frames[frame.depth].serial == frame.serial;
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

const struct frame *frames_unwind_to(struct thread *thread, jitstat_site site) {
    uint32_t method = thread->depth > 0 ? method_of(thread, site) : 0;
    for (uint32_t depth = thread->depth; depth > 0; depth--) {
        if (thread->frames[depth].method == method) {
            set_depth(thread, depth);
            return &thread->frames[depth];
        }
    }
    return NULL;
}

/* The thread that forked has its frames back only once it has joined the child. */
__attribute__((noinline)) static void leave_unjoined(jitstat_frame frame) {
    struct thread *thread = session_thread();
    if (thread && frames_find(thread, frame))
        set_depth(thread, frame.depth - 1);
}

void jitstat_leave(jitstat_frame frame) {
    struct thread *thread = this_thread;
    if (__builtin_expect(!thread, 0)) {
        if (frame.depth != 0)
            leave_unjoined(frame);
    } else if (frames_find(thread, frame)) {
        set_depth(thread, frame.depth - 1);
    }
}
