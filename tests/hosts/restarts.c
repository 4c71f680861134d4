/* A host that starts and stops its recording, with no variable set. */
#include <errno.h>
#include <stdatomic.h>

#include "tests/hosts/host.h"

static jitstat_site site;
static jitstat_phase phase;
static pthread_barrier_t step;

static void define(void) {
    jitstat_stand_by();
    jitstat_describe("restarts", "");
    site = jitstat_define_site(jitstat_define_method("unit", 1, "f", 1), 0, "OP", 1);
    phase = jitstat_define_phase("run");
}

static void run(int times) {
    for (int i = 0; i < times; i++) {
        JITSTAT_SCOPE(phase);
        jitstat_fast(site);
    }
}

static void *run_at_each_step(void *unused) {
    for (int times = 1; times <= 10000; times *= 10) {
        pthread_barrier_wait(&step);
        run(times);
        pthread_barrier_wait(&step);
    }
    return unused;
}

static void let_both_run(uint64_t *address) {
    pthread_barrier_wait(&step);
    run(2);
    ++*address;
    pthread_barrier_wait(&step);
}

/* The other thread runs 10 times in the first trace and 1,000 in the second. */
static void twice(void) {
    define();
    uint64_t *address = jitstat_slow_address(site);
    jitstat_gauge heap = jitstat_define_gauge("heap", JITSTAT_BYTES);
    pthread_barrier_init(&step, NULL, 2);
    pthread_t other = start_thread(run_at_each_step, NULL);
    for (int round = 0; round < 2; round++) {
        let_both_run(address);
        jitstat_add_gauge(heap, 5);
        CHECK(!jitstat_enabled() && jitstat_start(round ? "second.mp" : "first.mp") == 0);
        CHECK(jitstat_enabled() && jitstat_start("third.mp") == EALREADY);
        let_both_run(address);
        jitstat_stop();
        CHECK(jitstat_thread_v1.off && jitstat_thread_v1.cell_count == 0);
    }
    let_both_run(address);
    pthread_join(other, NULL);
}

static void inside_phases(void) {
    define();
    jitstat_phase outer = jitstat_define_phase("outer");
    for (int round = 0; round < 2; round++) {
        jitstat_begin(outer);
        jitstat_checkpoint checkpoint = jitstat_take_checkpoint();
        jitstat_span span = jitstat_open_span(outer);
        CHECK(jitstat_start("trace.mp") == 0);
        jitstat_begin(phase);
        jitstat_unwind(checkpoint);
        jitstat_close_span(span);
        jitstat_end(outer);
        jitstat_begin(phase);
        jitstat_stop();
        jitstat_end(phase);
    }
}

static void after_failures(void) {
    define();
    CHECK(jitstat_start("missing/trace.mp") == ENOENT && jitstat_start("") == EINVAL);
    CHECK(jitstat_start("/dev/full") == ENOSPC && !jitstat_enabled() && count_threads() == 1);
    CHECK(jitstat_start("trace.mp") == 0);
    run(3);
    jitstat_finish();
    CHECK(jitstat_start("later.mp") == ESHUTDOWN);
}

static void fork_on_standby(void) {
    define();
    run(5);
    pid_t child = fork();
    CHECK(jitstat_start(child ? "parent.mp" : "child.mp") == 0);
    run(child ? 1 : 2);
    if (child)
        wait_for(child);
}

static void *run_too_early(void *unused) {
    run(1);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

static void without_standing_by(void) {
    pthread_barrier_init(&step, NULL, 2);
    pthread_t other = start_thread(run_too_early, NULL);
    run(1);
    pthread_barrier_wait(&step);
    CHECK(jitstat_start("trace.mp") == 0);
    define();
    run(4);
    pthread_barrier_wait(&step);
    pthread_join(other, NULL);
}

static atomic_bool is_done;

static void *run_until_done(void *unused) {
    while (!is_done) {
        run(100);
        work("background", 1);
    }
    return unused;
}

static void under_load(void) {
    define();
    pthread_t other = start_thread(run_until_done, NULL);
    for (int round = 0; round < 20; round++) {
        CHECK(jitstat_start("%p.mp") == 0);
        work("round", 7);
        jitstat_stop();
    }
    is_done = true;
    pthread_join(other, NULL);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    CHECK(SCENARIO(twice) || SCENARIO(inside_phases) || SCENARIO(after_failures) ||
          SCENARIO(fork_on_standby) || SCENARIO(without_standing_by) || SCENARIO(under_load));
    return 0;
}
