#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(phases);

#define PHASE jitstat_define_phase

Test(phases, nest) {
    for (int round = 0; round < 2; round++) {
        jitstat_begin(PHASE(round ? "b" : "a"));
        jitstat_begin(PHASE("inner"));
        cr_assert_str_eq(jitstat_current_phase(), "inner");
        jitstat_end(PHASE("inner"));
        cr_assert_str_eq(jitstat_current_phase(), round ? "b" : "a");
        jitstat_end(PHASE(round ? "b" : "a"));
    }
    cr_assert_null(jitstat_current_phase());
    cr_assert_str_eq(steps("main"), "+a +inner - - +b +inner - -");
}

/* Cycles become nanoseconds by interpolation, which is good to well within this. */
enum { SLACK_NS = 20000 };

Test(phases, times_agree_with_the_monotonic_clock) {
    setenv("JITSTAT_FLUSH_MS", "7", 1);
    jitstat_phase phase = PHASE("a");
    uint64_t before[20];
    uint64_t after[20];
    for (int i = 0; i < 20; i++) {
        before[i] = jitstat_now();
        (i % 2 ? jitstat_end : jitstat_begin)(phase);
        after[i] = jitstat_now();
        g_usleep(i * 300UL);
    }
    steps("main");
    for (size_t i = 0; i < 20; i++)
        cr_assert(step_time(i) + SLACK_NS >= before[i] && step_time(i) <= after[i] + SLACK_NS);
}

static int leave_early(bool wanted) {
    JITSTAT_SCOPE(PHASE("always"));
    JITSTAT_SCOPE_IF(wanted, PHASE("wanted"));
    if (wanted)
        return 1;
    JITSTAT_SCOPE(PHASE("late"));
    return 0;
}

Test(phases, a_scope_ends_on_leaving_its_block) {
    leave_early(true);
    leave_early(false);
    cr_assert_str_eq(steps("main"), "+always +wanted - - +always +late - -");
}

Test(phases, ending_the_outer_one_recovers_from_a_longjmp) {
    static jmp_buf handler;
    jitstat_begin(PHASE("try"));
    if (setjmp(handler) == 0) {
        JITSTAT_SCOPE(PHASE("throw"));
        longjmp(handler, 1);
    }
    jitstat_end(PHASE("try"));
    cr_assert_null(jitstat_current_phase());
    cr_assert_str_eq(steps("main"), "+try +throw unwind(try)");
}

Test(phases, suspensions_nest) {
    jitstat_begin(PHASE("a"));
    jitstat_suspend();
    cr_assert_null(jitstat_current_phase());
    jitstat_begin(PHASE("b"));
    jitstat_suspend();
    cr_assert_null(jitstat_current_phase());
    jitstat_resume();
    cr_assert_str_eq(jitstat_current_phase(), "b");
    jitstat_end(PHASE("b"));
    jitstat_resume();
    cr_assert_str_eq(jitstat_current_phase(), "a");
    cr_assert_str_eq(steps("main"), "+a +(suspended) +b +(suspended) - - -");
    jitstat_define_yielding_phase("mutator");
    cr_assert_str_eq(definitions(), "phase a 0\nphase (suspended) 2\nphase b 0\nphase mutator 1\n");
}

Test(phases, carry_attributes_durations_and_parallel_time) {
    char name[] = "fib";
    jitstat_begin(PHASE("compile"));
    jitstat_set_text(jitstat_innermost(), "method", name);
    name[0] = 'X';
    jitstat_set_number(jitstat_innermost(), "tier", -2);
    jitstat_add_number(jitstat_innermost(), "code_bytes", 64);
    jitstat_add_duration(PHASE("parse"), 500);
    jitstat_add_parallel_time(PHASE("compile"), 900);
    jitstat_end(PHASE("compile"));
    cr_assert_str_eq(steps("main"), "+compile method=fib tier=-2 code_bytes+=64 lasted(parse,500) "
                                    "parallel(compile,900) -");
}

static void *close_and_quit(void *span) {
    jitstat_name_thread("worker");
    jitstat_close_span(*(jitstat_span *)span);
    jitstat_begin(PHASE("unfinished"));
    pthread_exit(NULL);
}

Test(phases, another_thread_may_close_a_span_and_leave_a_phase_open) {
    jitstat_span span = jitstat_open_span(PHASE("await"));
    jitstat_set_text(span, "on", "socket");
    on_threads(1, close_and_quit, &span);
    cr_assert_str_eq(steps("main"), "#1:open(await) #1:on=socket");
    cr_assert_str_eq(steps("worker"), "#1:close +unfinished exit");
}

Test(phases, a_thread_can_be_renamed) {
    jitstat_begin(PHASE("a"));
    jitstat_flush();
    jitstat_name_thread("compiler");
    jitstat_end(PHASE("a"));
    cr_assert_str_eq(steps("compiler"), "-");
}

/* Goes round the ring many times, with texts of all sizes up to the largest at its seams. */
static void *outrun_the_recorder(void *name) {
    static char text[TRACE_MAX_NAME + 1];
    memset(text, 'x', TRACE_MAX_NAME);
    jitstat_name_thread(name);
    jitstat_phase phase = PHASE("a");
    GString *expected = g_string_new("");
    for (size_t i = 0; i < 300000; i++) {
        jitstat_begin(phase);
        g_string_append(expected, " +a");
        if (i % 7 == 0 || i % 5000 == 1) {
            const char *tail = text + TRACE_MAX_NAME - (i % 7 == 0 ? i % 40 : TRACE_MAX_NAME);
            jitstat_set_text(jitstat_innermost(), tail, tail);
            g_string_append_printf(expected, " %s=%s", tail, tail);
        }
        jitstat_end(phase);
        g_string_append(expected, " -");
    }
    cr_assert(strcmp(steps(name), expected->str + 1) == 0);
    g_string_free(expected, true);
    size_t in_order = 1;
    while (in_order < 600000 && step_time(in_order) >= step_time(in_order - 1))
        in_order++;
    cr_assert_eq(in_order, 600000);
    return NULL;
}

Test(phases, none_is_dropped) {
    on_threads(1, outrun_the_recorder, "worker");
}

Test(phases, none_is_dropped_without_a_flush_thread) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    outrun_the_recorder("main");
}

Test(phases, unwinding_ends_what_began_since_the_checkpoint) {
    jitstat_phase call = jitstat_define_phase("call");
    jitstat_begin(call);
    jitstat_checkpoint outer = jitstat_take_checkpoint();
    jitstat_begin(call);
    jitstat_checkpoint inner = jitstat_take_checkpoint();
    for (int jumps = 0; jumps < 2; jumps++) {
        jitstat_begin(call);
        jitstat_take_checkpoint();
        jitstat_suspend();
        jitstat_unwind(inner);
    }
    jitstat_unwind(inner);
    jitstat_unwind((jitstat_checkpoint){0});
    jitstat_set_number(jitstat_innermost(), "caught", 1);
    jitstat_unwind(outer);
    cr_assert_str_eq(steps("main"),
                     "+call +call +call +(suspended) - - +call +(suspended) - - caught=1 -");
    cr_assert_str_eq(jitstat_current_phase(), "call");
}
