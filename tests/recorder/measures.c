/* Samples of each measure, their labels, and the bounds on those. */

#include <stdio.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(measures);

static jitstat_tier tier;
static jitstat_site site;

static void define(void) {
    jitstat_name_thread("main");
    tier = jitstat_define_tier("vm", JITSTAT_TIER_INTERPRETED);
    site = site_of("f", 0);
}

static void sample(uint64_t nanoseconds) {
    jitstat_add_sample(&site, 1, tier, nanoseconds);
}

static void add(jitstat_sample_info info) {
    info.stack = &site;
    info.depth = 1;
    jitstat_add_sample_as(&info);
}

Test(measures, each_has_cells_of_its_own) {
    define();
    add((jitstat_sample_info){JITSTAT_CPU, 1, .tier = tier, .detail = "unused"});
    add((jitstat_sample_info){JITSTAT_WAITING, 20, .wait = JITSTAT_WAIT_LOCK, .detail = "queue"});
    add((jitstat_sample_info){JITSTAT_ALLOCATED, 300, .detail = "Pair"});
    add((jitstat_sample_info){JITSTAT_ALLOCATED, -5, .detail = "Pair"});
    add((jitstat_sample_info){JITSTAT_LIVE, 4000});
    jitstat_flush();
    add((jitstat_sample_info){JITSTAT_LIVE, -3000});
    add((jitstat_sample_info){(jitstat_measure)9, 1});
    ASSERT_NUMBER(total("time f:0 vm ns sampled"), 1);
    ASSERT_NUMBER(total("waiting queue f:0 lock ns sampled"), 20);
    ASSERT_NUMBER(total("allocated Pair f:0 bytes sampled"), 300);
    cr_assert_str_eq(history("live f:0 bytes sampled"), "4000 -3000");
}

static void *sample_on_worker(void *name) {
    jitstat_name_thread(name);
    sample(7);
    return NULL;
}

Test(measures, a_sample_has_its_threads_name_and_open_phases) {
    define();
    jitstat_phase outer = jitstat_define_phase("outer");
    jitstat_phase inner = jitstat_define_phase("inner");
    jitstat_begin(outer);
    sample(1);
    jitstat_begin(inner);
    jitstat_set_text(jitstat_innermost(), "key", "a note lies among the edges");
    sample(20);
    jitstat_flush();
    sample(300);
    jitstat_suspend();
    sample(4000);
    jitstat_resume();
    jitstat_end(outer);
    sample(50000);
    on_threads(2, sample_on_worker, "worker");
    add((jitstat_sample_info){JITSTAT_CPU, 9, .tier = tier, .thread_name = "task", &inner, 1});
    ASSERT_NUMBER(total("time * on main/outer"), 1);
    ASSERT_NUMBER(total("time * on main/outer/inner"), 320);
    ASSERT_NUMBER(total("time f:0 vm ns sampled"), 54000);
    ASSERT_NUMBER(total("time * on worker"), 14);
    ASSERT_NUMBER(total("time * on task/inner"), 9);
}

/* The ring goes round many times, while the recorder's thread drains it. */
Test(measures, labels_match_a_naive_stack_under_any_edges) {
    enum { PHASES = 3, DEEPEST = 2 };
    define();
    const jitstat_phase phases[PHASES] = {jitstat_define_phase("0"), jitstat_define_phase("1"),
                                          jitstat_define_phase("2")};
    uint64_t expected[PHASES + 1] = {0};
    int stack[DEEPEST];
    int depth = 0;
    GRand *chance = g_rand_new_with_seed(1);
    for (int step = 0; step < 1000000; step++) {
        int choice = g_rand_int_range(chance, 0, 2 * PHASES + 1);
        if (choice < PHASES && depth < DEEPEST)
            jitstat_begin(phases[stack[depth++] = choice]);
        else if (choice < 2 * PHASES && depth > 0)
            jitstat_end(phases[stack[--depth]]);
        else if (step % 64 == 0 || step > 900000) {
            sample(1);
            expected[depth > 0 ? stack[depth - 1] : PHASES]++;
        }
    }
    g_rand_free(chance);
    ASSERT_NUMBER(total("time */0"), expected[0]);
    ASSERT_NUMBER(total("time */1"), expected[1]);
    ASSERT_NUMBER(total("time */2"), expected[2]);
    ASSERT_NUMBER(total("time *sampled"), expected[PHASES]);
}

Test(measures, an_unwind_ends_phases_for_samples_too) {
    define();
    jitstat_begin(jitstat_define_phase("kept"));
    jitstat_checkpoint checkpoint = jitstat_take_checkpoint();
    jitstat_begin(jitstat_define_phase("thrown"));
    jitstat_begin(jitstat_define_phase("thrown too"));
    jitstat_unwind(checkpoint);
    sample(5);
    ASSERT_NUMBER(total("time * on main/kept"), 5);
}

Test(measures, many_threads_are_grouped_and_the_total_stays) {
    define();
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "pool-%d", i);
        add((jitstat_sample_info){JITSTAT_CPU, 1, .tier = tier, .thread_name = name});
    }
    add((jitstat_sample_info){JITSTAT_CPU, 50, .tier = tier, .thread_name = "busy"});
    ASSERT_NUMBER(cells("time *"), 256 + 2);
    ASSERT_NUMBER(total("time * on pool-*"), 3000);
    ASSERT_NUMBER(total("time * on busy"), 50);
    cr_assert(strstr(definitions(), "notice There are over 256 names"));
}

Test(measures, many_phases_do_not_multiply_the_cells) {
    enum { PHASES = 6000, STACKS = 20 };
    define();
    for (int i = 0; i < PHASES; i++) {
        char name[32];
        snprintf(name, sizeof name, "test %d", i);
        JITSTAT_SCOPE(jitstat_define_phase(name));
        for (uint32_t stack = 0; stack < STACKS; stack++)
            jitstat_add_sample((jitstat_site[]){site_of("f", stack)}, 1, tier, 1);
        if (i % 100 == 0)
            jitstat_flush();
    }
    cr_assert_leq(cells("time *"), 8192 + 17 * STACKS);
    ASSERT_NUMBER(total("time *"), PHASES * STACKS);
    ASSERT_NUMBER(total("time f:7 *"), PHASES);
    ASSERT_NUMBER(total("time * on main/test 300"), STACKS);
}

static jitstat_sample_result describe(jitstat_sample *taken) {
    taken->stack[taken->depth++] = *(jitstat_site *)taken->context;
    return JITSTAT_SAMPLE_TAKEN;
}

static void *address(uintptr_t number) {
    return (void *)(16 * (number + 1)); /* NOLINT(performance-no-int-to-ptr): never read */
}

/* Samples of these 6 MB are 4 to 6 KB apart, which gives each of the small sites over 400.
 * A fifth is then over four standard deviations. */
Test(measures, small_and_huge_blocks_weigh_their_bytes) {
    jitstat_site sites[] = {site_of("tiny", 0), site_of("middling", 0), site_of("huge", 0)};
    enum { ROUNDS = 1000, BYTES = 2048 };
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BYTES / 32; i++)
            jitstat_allocated(NULL, 32, describe, &sites[0]);
        jitstat_allocated(NULL, BYTES, describe, &sites[1]);
        if (round % 500 == 0)
            jitstat_allocated(NULL, (size_t)500 * BYTES, describe, &sites[2]);
    }
    cr_assert_float_eq((double)total("allocated tiny*"), ROUNDS * BYTES, ROUNDS * BYTES / 5.0);
    cr_assert_float_eq((double)total("allocated middling*"), ROUNDS * BYTES, ROUNDS * BYTES / 5.0);
    ASSERT_NUMBER(total("allocated huge*"), ROUNDS * BYTES);
    ASSERT_NUMBER(cells("live *"), 0);
}

static jitstat_sample_result count_slowly(jitstat_sample *taken) {
    ++*(int *)taken->context;
    for (volatile int turn = 0; turn < 50000; turn++) {
    }
    return JITSTAT_SAMPLE_LOST;
}

/* 1,000 for the first 4 MB, and 1,000 times the logarithm of 100 for the rest. */
Test(measures, costly_samples_thin_out_but_none_stands_for_over_a_thousandth) {
    define();
    int samples = 0;
    for (int block = 0; block < 409600; block++)
        jitstat_allocated(NULL, 1000, count_slowly, &samples);
    cr_assert_float_eq(samples, 5605, 300, "%d samples", samples);
}

static void *churn(void *unused) {
    static _Atomic uintptr_t next = 1000;
    for (int i = 0; i < 20000; i++) {
        void *block = address(next++);
        jitstat_allocated(block, 1000, describe, &site);
        jitstat_freed(block);
    }
    return unused;
}

Test(measures, live_bytes_are_those_not_freed_even_after_their_code_is_retired) {
    define();
    jitstat_site kept = site_of("kept", 0);
    for (uintptr_t i = 0; i < 10; i++)
        jitstat_allocated(address(i), 1 << 27, describe, &kept);
    jitstat_flush();
    jitstat_retire(method_named("kept"));
    on_threads(4, churn, NULL);
    jitstat_flush();
    for (uintptr_t i = 0; i < 3; i++)
        jitstat_freed(address(i));
    jitstat_freed(address(500));
    ASSERT_NUMBER(total("live kept*"), UINT64_C(7) << 27);
    ASSERT_NUMBER(total("live f:0 *"), 0);
    cr_assert_float_eq((double)total("allocated f:0 *"), 8e7, 1.6e7);
}

Test(measures, an_address_can_be_used_many_times_between_flushes) {
    define();
    for (int i = 0; i < 100; i++) {
        jitstat_freed(address(1));
        jitstat_allocated(address(1), 1 << 27, describe, &site);
    }
    ASSERT_NUMBER(total("live f:0 *"), 1 << 27);
}

Test(measures, trials_kinds_parents_and_notices_reach_the_trace) {
    define();
    jitstat_cause cause = jitstat_define_cause_as(&(jitstat_cause_info){
        .name = "again", .kind = JITSTAT_CAUSE_REPEAT, .callee = "parse", .callee_unit = "*.x"});
    jitstat_add_trials(jitstat_define_miss(site, cause, "equal"), 40);
    jitstat_notice("Once.");
    jitstat_notice("Once.");
    jitstat_span request = jitstat_open_span(jitstat_define_phase("request"));
    jitstat_open_span_in(jitstat_define_phase("db"), request);
    ASSERT_NUMBER(total("trials equal f:0 again"), 40);
    cr_assert(g_str_has_suffix(definitions(), "phase db 0\n"));
    cr_assert(g_pattern_match_simple("*kind 2: parse in *.x\n*notice Once.\n*", definitions()));
    cr_assert(!g_pattern_match_simple("*Once*Once*", definitions()));
    cr_assert_str_eq(steps("main"), "#1:open(request) #2:open(db,#1)");
}

Test(measures, an_address_that_is_used_again_and_again_leaves_room_for_its_last_block) {
    define();
    jitstat_site kept = site_of("kept", 0);
    for (int i = 0; i < 1000; i++) {
        jitstat_allocated(address(0), 1 << 27, describe, &site);
        jitstat_freed(address(0));
    }
    jitstat_allocated(address(0), 1 << 27, describe, &kept);
    ASSERT_NUMBER(total("live kept*"), 1 << 27);
    ASSERT_NUMBER(total("live f:0 *"), 0);
}
