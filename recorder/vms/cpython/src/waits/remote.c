#include "waits/remote.h"

#include <internal/pycore_interp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static struct _gil_runtime_state *gil;
static PyObjectArenaAllocator plain;
static atomic_bool is_reading;
static atomic_int frees_under_way;

bool remote_begin_reading(void) {
    is_reading = true;
    if (frees_under_way > 0 || pthread_mutex_trylock(&gil->mutex) != 0)
        is_reading = false;
    return is_reading;
}

bool remote_may_run(const PyThreadState *thread) {
    int is_taken;
    const PyThreadState *holder;
    memcpy(&is_taken, &gil->locked, sizeof is_taken);
    memcpy(&holder, &gil->last_holder, sizeof(void *));
    return is_taken > 0 && holder == thread;
}

void remote_end_reading(void) {
    pthread_mutex_unlock(&gil->mutex);
    is_reading = false;
}

/* A reading takes some microseconds, and waits for nothing. */
void remote_await_reader(void) {
    while (is_reading)
        sched_yield();
}

static void free_arena(void *context, void *arena, size_t size) {
    frees_under_way++;
    remote_await_reader();
    plain.free(context, arena, size);
    frees_under_way--;
}

static void forget_other_threads(void) {
    is_reading = false;
    frees_under_way = 0;
}

void remote_start(void) {
    gil = PyInterpreterState_Get()->ceval.gil;
    if (plain.free)
        return;
    PyObject_GetArenaAllocator(&plain);
    PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){plain.ctx, plain.alloc, free_arena});
    pthread_atfork(NULL, NULL, forget_other_threads);
}
