#include "waits/remote.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static PyObjectArenaAllocator plain;
static atomic_bool is_reading;
static atomic_int frees_under_way;

bool remote_begin_reading(void) {
    is_reading = true;
    if (frees_under_way > 0)
        is_reading = false;
    return is_reading;
}

void remote_end_reading(void) {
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
    if (plain.free)
        return;
    PyObject_GetArenaAllocator(&plain);
    PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){plain.ctx, plain.alloc, free_arena});
    pthread_atfork(NULL, NULL, forget_other_threads);
}
