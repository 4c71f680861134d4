/* A host that records before main, after it, and on threads that end early or never. */
#include <sys/auxv.h>

#include "tests/hosts/host.h"

static pthread_key_t key;

__attribute__((constructor(101))) static void earliest(void) {
    work("constructor", 1);
}

__attribute__((destructor(102))) static void latest(void) {
    work("destructor", 2);
}

static void at_exit(void) {
    work("atexit", 3);
}

static void plain(void) {
    printf("secure %lu, recording %d, threads %d\n", getauxval(AT_SECURE), jitstat_enabled(),
           count_threads());
}

static void at_thread_exit(void *unused) {
    (void)unused;
    work("thread destructor", 1);
}

static void *brief(void *unused) {
    pthread_setspecific(key, &key);
    work("brief", 10);
    return unused;
}

static void short_threads(void) {
    CHECK(pthread_key_create(&key, at_thread_exit) == 0);
    for (int i = 0; i < 500; i++)
        pthread_join(start_thread(brief, NULL), NULL);
}

/* The cancellation is pending throughout, and the recorder's writes must not act on it. */
static void *cancel_self(void *unused) {
    pthread_cancel(pthread_self());
    work("cancelled", 4);
    jitstat_flush();
    work("cancelled", 4);
    pthread_testcancel();
    return unused;
}

static void cancelled_thread(void) {
    void *result = NULL;
    pthread_join(start_thread(cancel_self, NULL), &result);
    CHECK(result == PTHREAD_CANCELED); /* NOLINT(performance-no-int-to-ptr): libc's constant */
}

static void threads_running_at_exit(void) {
    for (int i = 0; i < 4; i++)
        start_background_work();
}

static void *outlive(void *main_thread) {
    pthread_join(*(pthread_t *)main_thread, NULL);
    work("last", 5);
    return NULL;
}

static void main_thread_ends_first(void) {
    static pthread_t main_thread;
    main_thread = pthread_self();
    start_thread(outlive, &main_thread);
    pthread_exit(NULL);
}

static void single_threaded_moment(void) {
    jitstat_stop_flush_thread();
    jitstat_stop_flush_thread();
    jitstat_start_flush_thread();
    CHECK(count_threads() == 1);
    work("alone", 40000);
    jitstat_start_flush_thread();
    CHECK(count_threads() == 2);
    await_flush();
}

static void *stop_and_start(void *unused) {
    for (;;) {
        jitstat_stop_flush_thread();
        jitstat_start_flush_thread();
        usleep(2000);
    }
    return unused;
}

static void frequent_stops(void) {
    pthread_detach(start_thread(stop_and_start, NULL));
    await_flush();
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && atexit(at_exit) == 0);
    CHECK(SCENARIO(plain) || SCENARIO(short_threads) || SCENARIO(cancelled_thread) ||
          SCENARIO(threads_running_at_exit) || SCENARIO(main_thread_ends_first) ||
          SCENARIO(single_threaded_moment) || SCENARIO(frequent_stops));
    return 0;
}
