/* Uses every part of the recorder from many threads at once, for ThreadSanitizer to watch.
 * Run it with JITSTAT_TRACE set. A wrong total gives status 1. */
#include <pthread.h>
#include <stdatomic.h>

#include "jitstat.h"
#include "tests/hosts/check.h"

enum { WAVES = 3, THREADS = 4, ROUNDS = 20000, ALL = WAVES * THREADS * ROUNDS };

static atomic_bool finished;
static atomic_int pauses;

static size_t walk(jitstat_site *callers, size_t capacity, void *site) {
    callers[0] = *(jitstat_site *)site;
    return capacity > 0;
}

static void on_gc(jitstat_gc_event event, void *context) {
    (void)context;
    pauses += event == JITSTAT_GC_SLICE_END;
}

static jitstat_tier tier;

static jitstat_sample_result take_sample(jitstat_sample *sample) {
    sample->stack[sample->depth++] = jitstat_sample_site(
        sample, &(jitstat_method_info){.name = "sampled"}, &(jitstat_site_info){.line = 1});
    sample->tier = tier;
    return JITSTAT_SAMPLE_TAKEN;
}

/* Enough of it that ids are used again. */
static void run_generated_code(void) {
    static _Atomic uint64_t last_id;
    jitstat_method method = jitstat_define_method("generated", ++last_id, "generated", 1);
    jitstat_site line = jitstat_define_line(method, 1);
    jitstat_add_misses(jitstat_define_miss(line, jitstat_define_cause("cause", "", 0), ""), 1);
    jitstat_add_sample(&line, 1, tier, 1);
    jitstat_compiled(method, tier, 1);
    jitstat_retire(method);
}

static void do_rare_things(jitstat_method method, jitstat_site site) {
    jitstat_span cycle = jitstat_gc_begin_cycle("major", "stress");
    jitstat_gc_begin_slice(cycle, "stress", 1000, "first");
    CHECK(jitstat_current_phase() != NULL || finished);
    jitstat_gc_end_slice("last");
    jitstat_close_span(cycle);
    jitstat_name_thread("worker");
    jitstat_saw_value(site, "value");
    jitstat_count_inlining(&(jitstat_inlining){site, method, true, "hot", 1, 2, 3});
    uint32_t variable = 1;
    jitstat_watch32(jitstat_define_counter("watched"), &variable);
    jitstat_unwatch(&variable);
}

static void *work(void *unused) {
    jitstat_method method = jitstat_define_method("stress", 1, "work", 1);
    jitstat_counter rounds = jitstat_define_counter("rounds");
    uint64_t *shared = jitstat_counter_address(jitstat_define_counter("shared"));
    jitstat_gauge gauge = jitstat_define_gauge("gauge", JITSTAT_COUNT);
    jitstat_histogram histogram = jitstat_define_histogram("histogram", 16);
    jitstat_type type = jitstat_define_type("Int", 0, (jitstat_type){0});
    jitstat_phase phase = jitstat_define_phase("round");
    jitstat_site site = {0};
    jitstat_exit exit = {0};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        JITSTAT_SCOPE(phase);
        if (round % 100 == 0) {
            site = jitstat_define_site(method, round, "OP", 1);
            exit = jitstat_define_exit(site, "guard");
            do_rare_things(method, site);
        }
        if (round % 10 == 0)
            run_generated_code();
        jitstat_frame frame = jitstat_enter(&(jitstat_call){.method = method, .from = site});
        jitstat_fast(site);
        jitstat_saw_type(site, type);
        jitstat_count_exit_with_stack(exit, walk, &site);
        jitstat_leave(frame);
        jitstat_add(rounds, 1);
        atomic_fetch_add((_Atomic uint64_t *)shared, 1);
        jitstat_add_gauge(gauge, 1);
        jitstat_observe(histogram, round);
        jitstat_set_number(jitstat_innermost(), "round", round);
    }
    return unused;
}

static void *meddle(void *unused) {
    uint64_t last = 0;
    for (uint32_t turn = 0; !finished; turn++) {
        uint64_t now = jitstat_read(jitstat_define_counter("rounds"));
        CHECK(now >= last);
        last = now;
        jitstat_mark("turn");
        jitstat_sample_exit_stacks(turn % 5);
        jitstat_gc_times_since((jitstat_gc_times){0});
        jitstat_stop_flush_thread();
        jitstat_start_flush_thread();
        usleep(20000);
    }
    return unused;
}

static void stop_and_start_under_load(void) {
    jitstat_stop();
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, work, NULL) == 0);
    for (int round = 0; round < 20; round++) {
        CHECK(jitstat_start("/dev/null") == 0);
        usleep(1000);
        jitstat_stop();
    }
    pthread_join(worker, NULL);
}

int main(void) {
    CHECK(jitstat_enabled());
    jitstat_gc_set_callback(on_gc, NULL);
    tier = jitstat_define_tier("vm", JITSTAT_TIER_COMPILED);
    CHECK(jitstat_start_sampling(take_sample, NULL));
    pthread_t meddler;
    CHECK(pthread_create(&meddler, NULL, meddle, NULL) == 0);
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t workers[THREADS];
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&workers[i], NULL, work, NULL) == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(workers[i], NULL);
    }
    finished = true;
    pthread_join(meddler, NULL);
    CHECK(jitstat_read(jitstat_find_counter("rounds")) == ALL);
    CHECK(jitstat_read(jitstat_find_counter("shared")) == ALL);
    CHECK(jitstat_read(jitstat_find_counter("watched")) == ALL / 100);
    CHECK(jitstat_read_gauge(jitstat_define_gauge("gauge", JITSTAT_COUNT)) == ALL);
    CHECK(pauses == ALL / 100);
    stop_and_start_under_load();
    return 0;
}
