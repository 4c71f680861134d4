#include "recorder/src/api/known.h"

#include "recorder/src/run/session.h"

bool known_prepare(struct thread *thread) {
    if (!thread->known && session_enter()) {
        thread->known_size = sizeof *thread->known;
        thread->known = state_allocate(sizeof *thread->known);
        session_leave();
    }
    if (!known_to(thread)) {
        thread->trusted = thread->known;
        if (thread->is_stale)
            thread->trusted = NULL;
    }
    return thread->known != NULL;
}
