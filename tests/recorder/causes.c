/* Causes and their misses, and what more can be said of a method or a site. */
#include "tests/recorder/recording.h"

RECORDING_SUITE(causes);

static jitstat_cause shapes(void) {
    return jitstat_define_cause("shapes", "Use one class.", 11);
}

Test(causes, a_miss_counts_a_slow_hit_and_its_cause) {
    jitstat_miss miss = jitstat_define_miss(site_of("f", 2), shapes(), "A, B");
    for (int i = 0; i < 7; i++)
        jitstat_slow_because(miss);
    jitstat_add_misses(miss, UINT64_C(1) << 40);
    ASSERT_NUMBER(total("slow f:2"), 7);
    ASSERT_NUMBER(total("miss A, B f:2 shapes"), (UINT64_C(1) << 40) + 7);
    ASSERT_NUMBER(total("fast f:2"), 0);
}

Test(causes, keep_all_that_is_said_of_them) {
    jitstat_cause cause = jitstat_define_cause_as(&(jitstat_cause_info){
        "written", "Stop.", 25, "It changes.", 60, JITSTAT_REACH_CALLEES | JITSTAT_REACH_LINE});
    cr_assert_eq(jitstat_define_cause("written", "Other advice.", 1).index, cause.index);
    jitstat_add_misses(jitstat_define_miss_as(&(jitstat_miss_info){site_of("f", 2), cause, "count",
                                                                   "Form", site_of("g", 9), 400}),
                       3);
    ASSERT_NUMBER(total("miss count in Form at 400 f:2 written g:9"), 3);
    cr_assert(strstr(definitions(), "cause written: It changes. Stop. 25 60 3\n"));
}

Test(causes, a_site_keeps_16_misses_of_each_and_the_total_exact) {
    for (int i = 0; i < 40; i++)
        jitstat_slow_because(
            jitstat_define_miss(site_of("f", 2), shapes(), (char[]){(char)('A' + i), 0}));
    ASSERT_NUMBER(cells("miss *"), 17);
    ASSERT_NUMBER(total("miss f:2 shapes other"), 24);
    ASSERT_NUMBER(total("miss *"), total("slow f:2"));
}

Test(causes, a_zeroed_cause_still_counts_the_hit) {
    jitstat_slow_because(jitstat_define_miss(site_of("f", 2), (jitstat_cause){0}, "detail"));
    jitstat_slow_because(jitstat_define_miss((jitstat_site){0}, shapes(), "detail"));
    ASSERT_NUMBER(total("*"), 1);
    ASSERT_NUMBER(total("slow f:2"), 1);
}

Test(causes, a_line_counts_misses_and_exits_but_no_hits) {
    jitstat_site line = jitstat_define_line(method_named("f"), 7);
    cr_assert_eq(jitstat_define_line(method_named("f"), 7).index, line.index);
    cr_assert_neq(jitstat_define_line(method_named("f"), 8).index, line.index);
    jitstat_fast(line);
    jitstat_slow_because(jitstat_define_miss(line, shapes(), "A"));
    jitstat_count_exit(jitstat_define_exit(line, "guard"));
    ASSERT_NUMBER(total("miss A f@7 shapes") + total("exit guard f@7"), 2);
    ASSERT_NUMBER(cells("*"), 2);
}

Test(causes, methods_have_labels_and_sites_operands) {
    jitstat_label_hits_as_samples(true);
    jitstat_method method = jitstat_define_method_as(
        &(jitstat_method_info){.unit = "u", .id = 4, .name = "f", .line = 2, .label = "f(int)"});
    cr_assert_eq(jitstat_define_method("u", 4, "f", 2).index, method.index);
    jitstat_site site =
        jitstat_define_site_as(&(jitstat_site_info){method, 6, "LOAD", 3, 12, "width"});
    cr_assert_eq(jitstat_define_site(method, 6, "LOAD", 3).index, site.index);
    cr_assert_str_eq(definitions(), "vm :  sampled\nmethod u 4 f 2 as f(int)\nsite f:6 12 width\n");
}
