#include "recorder/src/frames.h"

#include "recorder/src/definitions.h"
#include "recorder/src/session.h"

/* A stack this deep means that the VM never reports leaving, so it starts again from empty. */
enum { MOST_FRAMES = 256 * 1024 };

struct frame {
    const struct call *call;
    uint32_t serial;
};

static void set_depth(struct thread *thread, uint32_t depth) {
    thread->depth = depth;
    thread->running = depth > 0 ? thread->frames[depth - 1].call->hits : 0;
}

static bool make_room(struct thread *thread) {
    if (!session_enter())
        return false;
    bool grown = SESSION_GROW(thread->frames, thread->frame_capacity, thread->depth + (size_t)1);
    session_leave();
    return grown;
}

jitstat_frame frames_push(struct thread *thread, const struct call *call) {
    if (thread->depth == MOST_FRAMES)
        set_depth(thread, 0);
    if (thread->depth == thread->frame_capacity && !make_room(thread))
        return (jitstat_frame){0};
    thread->frames[thread->depth] = (struct frame){call, ++thread->frame_serial};
    set_depth(thread, thread->depth + 1);
    return (jitstat_frame){thread->depth, thread->frame_serial};
}

const struct call *frames_find(const struct thread *thread, jitstat_frame frame) {
    if (frame.depth == 0 || frame.depth > thread->depth ||
        thread->frames[frame.depth - 1].serial != frame.serial)
        return NULL;
    return thread->frames[frame.depth - 1].call;
}

static uint32_t method_of(struct thread *thread, jitstat_site site) {
    struct memo_key key = {MEMO_METHOD, site.index, 0};
    uint64_t answer = memo_find(&thread->memo, key);
    if (answer == 0 && session_enter()) {
        const struct trace_event *definition = definitions_site(site);
        answer = 1 + (uint64_t)(definition ? definition->site.method : 0);
        memo_keep(&thread->memo, key, answer);
        session_leave();
    }
    return answer ? (uint32_t)(answer - 1) : 0;
}

const struct call *frames_unwind_to(struct thread *thread, jitstat_site site) {
    uint32_t method = thread->depth > 0 ? method_of(thread, site) : 0;
    for (uint32_t depth = thread->depth; depth > 0; depth--) {
        if (thread->frames[depth - 1].call->method == method) {
            set_depth(thread, depth);
            return thread->frames[depth - 1].call;
        }
    }
    return NULL;
}

void jitstat_leave(jitstat_frame frame) {
    struct thread *thread = frame.depth != 0 ? threads_self() : NULL;
    if (thread && frames_find(thread, frame))
        set_depth(thread, frame.depth - 1);
}
