#include "recorder/src/store/pauses.h"

#include <pthread.h>

#include "recorder/src/base/clock.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static jitstat_gc_callback *listener;
static void *listener_context;

static struct pauses {
    uint64_t under_way;
    uint64_t start;
    uint64_t total;
    uint64_t longest;
} pauses;

void pauses_restart(void) {
    pthread_mutex_lock(&mutex);
    pauses = (struct pauses){0};
    pthread_mutex_unlock(&mutex);
}

void pauses_forget(void) {
    pthread_mutex_init(&mutex, NULL);
    pauses_restart();
}

void pauses_begin(uint64_t now) {
    pthread_mutex_lock(&mutex);
    if (pauses.under_way++ == 0)
        pauses.start = now;
    pthread_mutex_unlock(&mutex);
}

static uint64_t since_pause_began(uint64_t now) {
    return pauses.under_way > 0 ? less(now, pauses.start) : 0;
}

void pauses_end(uint64_t now) {
    pthread_mutex_lock(&mutex);
    uint64_t length = since_pause_began(now);
    if (pauses.under_way > 0 && --pauses.under_way == 0) {
        pauses.total += length;
        if (length > pauses.longest)
            pauses.longest = length;
    }
    pthread_mutex_unlock(&mutex);
}

uint64_t pauses_total(uint64_t now) {
    pthread_mutex_lock(&mutex);
    uint64_t total = pauses.total + since_pause_began(now);
    pthread_mutex_unlock(&mutex);
    return total;
}

uint64_t pauses_longest(void) {
    pthread_mutex_lock(&mutex);
    uint64_t longest = pauses.longest;
    pthread_mutex_unlock(&mutex);
    return longest;
}

void pauses_clear_longest(void) {
    pthread_mutex_lock(&mutex);
    pauses.longest = 0;
    pthread_mutex_unlock(&mutex);
}

void pauses_set_listener(jitstat_gc_callback *callback, void *context) {
    pthread_mutex_lock(&mutex);
    listener = callback;
    listener_context = context;
    pthread_mutex_unlock(&mutex);
}

void pauses_notify(jitstat_gc_event event) {
    pthread_mutex_lock(&mutex);
    jitstat_gc_callback *callback = listener;
    void *context = listener_context;
    pthread_mutex_unlock(&mutex);
    if (callback)
        callback(event, context);
}
