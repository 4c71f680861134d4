#include "tests/recorder/recording.h"

RECORDING_SUITE(exits);

static int walks;

/* The context is the bcIndex of the nearest caller. */
static size_t walk_two(jitstat_site *callers, size_t capacity, void *context) {
    (void)capacity;
    walks++;
    callers[0] = site_of("g", *(uint32_t *)context);
    callers[1] = site_of("main", 0);
    return 2;
}

Test(exits, are_kept_by_site_and_reason) {
    for (int i = 0; i < 10; i++)
        jitstat_count_exit(jitstat_define_exit(site_of("f", i % 2), i < 7 ? "type" : "shape"));
    ASSERT_NUMBER(total("exit type f:0"), 4);
    ASSERT_NUMBER(total("exit type f:1"), 3);
    ASSERT_NUMBER(total("exit shape f:0"), 1);
    ASSERT_NUMBER(total("exit shape f:1"), 2);
}

Test(exits, are_kept_by_stack) {
    jitstat_exit exit = jitstat_define_exit(site_of("f", 3), "type");
    for (uint32_t i = 0; i < 9; i++)
        jitstat_count_exit_with_stack(exit, walk_two, &(uint32_t){i % 3 == 0});
    jitstat_count_exit_with_stack(exit, NULL, NULL);
    ASSERT_NUMBER(total("exit type f:3 g:0<main:0"), 6);
    ASSERT_NUMBER(total("exit type f:3 g:1<main:0"), 3);
    ASSERT_NUMBER(total("exit type f:3"), 1);
    ASSERT_NUMBER(cells("skipped *"), 0);
}

Test(exits, sampled_stacks_are_labelled_and_the_rest_counted) {
    jitstat_exit exit = jitstat_define_exit(site_of("f", 3), "type");
    jitstat_sample_exit_stacks(10);
    for (int i = 0; i < 1001; i++)
        jitstat_count_exit_with_stack(exit, walk_two, &(uint32_t){1});
    cr_assert_eq(walks, 101);
    ASSERT_NUMBER(total("exit type f:3 g:1<main:0 sampled"), 101);
    ASSERT_NUMBER(total("skipped type f:3"), 900);
    jitstat_sample_exit_stacks(1);
    jitstat_count_exit_with_stack(exit, walk_two, &(uint32_t){1});
    ASSERT_NUMBER(total("exit type f:3 g:1<main:0"), 1);
}

static jitstat_site sites[600];

static size_t walk_pair(jitstat_site *callers, size_t capacity, void *context) {
    (void)capacity;
    callers[0] = sites[*(int *)context % 600];
    callers[1] = sites[*(int *)context / 600];
    return 2;
}

Test(exits, stacks_are_bounded_and_the_total_exact) {
    for (uint32_t i = 0; i < 600; i++)
        sites[i] = site_of("g", i);
    jitstat_exit exit = jitstat_define_exit(site_of("f", 3), "type");
    for (int i = 0; i < 270000; i++)
        jitstat_count_exit_with_stack(exit, walk_pair, &i);
    uint64_t kept = total("exit *");
    cr_assert(kept > 260000 && kept <= 262144);
    ASSERT_NUMBER(total("skipped type f:3"), 270000 - kept);
}

Test(exits, sampling_does_not_fall_in_step_with_the_program) {
    jitstat_exit exit = jitstat_define_exit(site_of("f", 3), "type");
    jitstat_sample_exit_stacks(10);
    for (int i = 0; i < 100000; i++)
        jitstat_count_exit_with_stack(exit, walk_two, &(uint32_t){i % 10 == 0});
    uint64_t rare = total("exit type f:3 g:1<main:0 sampled");
    cr_assert(rare > 900 && rare < 1100, "%" PRIu64, rare);
    ASSERT_NUMBER(total("exit *") + total("skipped *"), 100000);
}

Test(exits, can_be_counted_by_address) {
    jitstat_exit exit = jitstat_define_exit(site_of("f", 3), "type");
    *jitstat_exit_address(exit) += 40;
    jitstat_count_exit(exit);
    ++*jitstat_exit_address((jitstat_exit){0});
    ASSERT_NUMBER(total("exit type f:3"), 41);
}
