#include <stdlib.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(gc);

static const jitstat_span no_cycle;

Test(gc, a_cycle_spans_slices_with_their_own_phases) {
    jitstat_span cycle = jitstat_gc_begin_cycle("major", "ALLOC");
    jitstat_gc_begin_slice(cycle, "ALLOC", 5000, "Idle");
    jitstat_gc_begin_nursery("EVICT");
    jitstat_gc_end_nursery();
    jitstat_begin(jitstat_define_phase("mark"));
    jitstat_end(jitstat_define_phase("mark"));
    jitstat_gc_end_slice("Mark");
    jitstat_gc_begin_slice(cycle, "API", 0, NULL);
    jitstat_set_number(cycle, "zones_total", 3);
    jitstat_close_span(cycle);
    jitstat_gc_begin_cycle(NULL, "AGAIN");
    jitstat_gc_end_slice(NULL);
    cr_assert_str_eq(steps("main"),
                     "#1:open(gc cycle) #1:kind=major #1:reason=ALLOC "
                     "+gc slice reason=ALLOC cycle=1 budget_ns=5000 first_state=Idle "
                     "+gc nursery reason=EVICT - +mark - last_state=Mark - "
                     "+gc slice reason=API cycle=1 #1:zones_total=3 #1:close "
                     "#2:open(gc cycle) #2:reason=AGAIN -");
    cr_assert_str_eq(definitions(),
                     "phase gc cycle 3\nphase gc slice 4\nphase gc nursery 5\nphase mark 0\n");
}

/* Returns the most that the pause can have lasted. */
static uint64_t pause_for(unsigned long milliseconds) {
    uint64_t before = jitstat_now();
    jitstat_gc_begin_slice(no_cycle, "test", 0, NULL);
    jitstat_gc_begin_nursery("inside");
    g_usleep(milliseconds * 1000);
    jitstat_gc_end_nursery();
    jitstat_gc_end_slice(NULL);
    return jitstat_now() - before;
}

Test(gc, the_longest_pause_lasts_until_cleared) {
    uint64_t most = pause_for(20);
    uint64_t longest = jitstat_gc_longest_pause();
    cr_assert(longest >= 20000000 && longest <= most);
    pause_for(0);
    cr_assert_geq(jitstat_gc_longest_pause(), longest);
    jitstat_gc_clear_longest_pause();
    ASSERT_NUMBER(jitstat_gc_longest_pause(), 0);
    most = pause_for(1);
    cr_assert(jitstat_gc_longest_pause() >= 1000000 && jitstat_gc_longest_pause() <= most);
}

Test(gc, an_interval_splits_into_mutator_and_gc_time_with_overlaps_counted_once) {
    pause_for(5);
    uint64_t before = jitstat_now();
    jitstat_gc_times start = jitstat_gc_times_since((jitstat_gc_times){0});
    uint64_t most = pause_for(10);
    g_usleep(15000);
    jitstat_gc_times interval = jitstat_gc_times_since(start);
    cr_assert(interval.gc_ns >= 10000000 && interval.gc_ns <= most);
    cr_assert_geq(interval.mutator_ns, 15000000);
    cr_assert_leq(interval.mutator_ns + interval.gc_ns, jitstat_now() - before);
}

static void note(jitstat_gc_event event, void *text) {
    const char *phase = jitstat_current_phase();
    g_string_append_printf(text, "%c%s", "()[]"[event], phase ? phase : "");
}

static void check_callbacks(const char *expected) {
    GString *text = g_string_new("");
    jitstat_gc_set_callback(note, text);
    pause_for(0);
    jitstat_gc_set_callback(NULL, NULL);
    pause_for(0);
    cr_assert_str_eq(text->str, expected);
    g_string_free(text, true);
}

Test(gc, callbacks_run_just_outside_each_pause) {
    check_callbacks("([gc slice]gc slice)");
}

Test(gc, callbacks_run_with_recording_off) {
    unsetenv("JITSTAT_TRACE");
    check_callbacks("([])");
    ASSERT_NUMBER(jitstat_gc_longest_pause(), 0);
}
