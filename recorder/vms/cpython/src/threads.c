/* A table remembers each thread's state, so that a search costs the same however many there are.
 * Its entries are only hints: each is checked against the state itself before it is believed. */
#include "threads.h"

#include <internal/pycore_interp.h>
#include <stdatomic.h>

enum { HINTS = 32 * 1024, MOST_THREADS = 64 * 1024 };

static PyInterpreterState *interpreter;
static _Atomic(PyThreadState *) hints[HINTS];

/* States are numbered, and listed newest first. All up to this number have been given a hint. */
static _Atomic uint64_t newest_listed;

void threads_start(void) {
    interpreter = PyInterpreterState_Get();
    newest_listed = 0;
}

static bool is_live(struct guard *guard, const PyThreadState *state) {
    return (uintptr_t)state % sizeof(void *) == 0 && guard_can_read(guard, state, sizeof *state) &&
           state->interp == interpreter && !state->_status.unbound;
}

static bool belongs_to(struct guard *guard, const PyThreadState *state, pid_t thread) {
    return is_live(guard, state) && state->_status.bound &&
           (pid_t)state->native_thread_id == thread;
}

static PyThreadState *last_holder(void) {
    PyThreadState *state;
    memcpy(&state, &interpreter->ceval.gil->last_holder, sizeof(void *));
    return state;
}

PyThreadState *threads_next(struct guard *guard, const PyThreadState *thread) {
    PyThreadState *next = thread ? thread->next : interpreter->threads.head;
    return is_live(guard, next) ? next : NULL;
}

bool threads_is_in_gil(uint64_t address) {
    return address - (uintptr_t)interpreter->ceval.gil < sizeof *interpreter->ceval.gil;
}

/* A state is made before its thread starts, so one with no thread yet is listed again later. */
static PyThreadState *search(struct guard *guard, pid_t thread, uint64_t after) {
    PyThreadState *found = NULL;
    PyThreadState *state = interpreter->threads.head;
    uint64_t listed = is_live(guard, state) ? state->id : 0;
    for (int steps = 0; steps < MOST_THREADS && state; steps++, state = state->next) {
        if (!is_live(guard, state))
            return found;
        if (state->id <= after)
            break;
        if (state->_status.bound)
            hints[state->native_thread_id % HINTS] = state;
        else
            listed = state->id - 1;
        if (belongs_to(guard, state, thread))
            found = state;
    }
    newest_listed = listed;
    return found;
}

PyThreadState *threads_find(struct guard *guard, pid_t thread) {
    _Atomic(PyThreadState *) *slot = &hints[(unsigned)thread % HINTS];
    PyThreadState *state = last_holder();
    if (belongs_to(guard, state, thread))
        *slot = state;
    state = *slot;
    if (belongs_to(guard, state, thread))
        return state;
    bool is_displaced = is_live(guard, state) && state->_status.bound;
    return search(guard, thread, is_displaced ? 0 : newest_listed);
}
