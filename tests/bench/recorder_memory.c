/* How much the process grows by recording: over a long run, and over many short-lived threads. */
#include <pthread.h>

#include "tests/bench/recorder_measure.h"

enum { STRETCHES = 10, PHASES = 2000000, THREADS = 1000 };

static jitstat_phase phase;

static void work(int phases) {
    for (int i = 0; i < phases; i++) {
        JITSTAT_SCOPE(phase);
        jitstat_fast(picked_sites[i % PICKS]);
        if (i % 16 == 0)
            jitstat_set_text(jitstat_innermost(), "method", "some method");
    }
}

static void long_stretch(void) {
    work(PHASES);
}

static void *brief_work(void *unused) {
    jitstat_name_thread("brief");
    work(100);
    return unused;
}

static void short_threads(void) {
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, brief_work, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

/* Bytes on their way to the file come and go, so they are written first. */
static double growth_since(double before) {
    jitstat_flush();
    return resident_mb() - before;
}

static void measure(const char *size, const char *flatness, void (*stretch)(void), double before) {
    stretch();
    double early = growth_since(before);
    for (int i = 1; i < STRETCHES; i++)
        stretch();
    double late = growth_since(before);
    report(size, late, 8, "MB", 1);
    report(flatness, late, early, "MB", 1.05);
}

int main(void) {
    double before = resident_mb();
    start_recording();
    pick_sites();
    phase = jitstat_define_phase("phase");
    measure("memory after 20 million phases, with 4,096 sites",
            "memory after 20 million phases, beside 2 million", long_stretch, before);
    measure("memory after 10,000 short threads, with 4,096 sites",
            "memory after 10,000 short threads, beside 1,000", short_threads, before);
    CHECK(read_recording().counts == STRETCHES * (PHASES + THREADS * 100));
    return 0;
}
