#include <stdlib.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(hits);

Test(hits, are_kept_by_method_and_bytecode_index) {
    jitstat_fast(site_of("f", 0));
    jitstat_slow(site_of("f", 2));
    jitstat_add_hits(site_of("g", 2), 30, 4);
    jitstat_fast(site_of("f", 0));
    ASSERT_NUMBER(total("fast f:0"), 2);
    ASSERT_NUMBER(total("slow f:0"), 0);
    ASSERT_NUMBER(total("slow f:2"), 1);
    ASSERT_NUMBER(total("fast g:2"), 30);
    ASSERT_NUMBER(total("slow g:2"), 4);
}

Test(hits, a_reused_id_is_another_method) {
    char name[] = "old";
    jitstat_method old = jitstat_define_method("a.vm", 7, name, 1);
    strcpy(name, "new");
    jitstat_define_method("a.vm", 7, name, 1);
    jitstat_define_method(NULL, 7, "old", 1);
    cr_assert_eq(jitstat_define_method("a.vm", 7, "old", 1).index, old.index);
    jitstat_describe("toy", "Fast is typed.");
    cr_assert_str_eq(definitions(), "method a.vm 7 old 1\nmethod a.vm 7 new 1\nmethod  7 old 1\n"
                                    "vm toy: Fast is typed.\n");
}

Test(hits, by_opcode_and_typed_op) {
    jitstat_slow(jitstat_define_opcode("ADD"));
    jitstat_add(jitstat_define_typed_op("ADD"), 3);
    jitstat_add(jitstat_define_counter("ADD"), 5);
    ASSERT_NUMBER(total("slow ADD"), 1);
    ASSERT_NUMBER(total("op ADD"), 3);
    ASSERT_NUMBER(total("counter ADD"), 5);
}

static void *hit_ten_million_times(void *site) {
    for (int i = 0; i < 10000000; i++)
        jitstat_fast(*(jitstat_site *)site);
    return NULL;
}

Test(hits, eight_threads_on_one_site_total_exactly_80_million) {
    setenv("JITSTAT_FLUSH_MS", "1", 1);
    jitstat_site site = site_of("f", 0);
    on_threads(8, hit_ten_million_times, &site);
    ASSERT_NUMBER(total("fast f:0"), 80000000);
}

static void *define_and_hit(void *unused) {
    jitstat_site first = site_of("f", 0);
    for (uint32_t index = 1; index <= 5000; index++) {
        jitstat_slow(site_of("f", index));
        jitstat_fast(first);
    }
    return unused;
}

Test(hits, none_is_lost_while_sites_are_being_defined) {
    setenv("JITSTAT_FLUSH_MS", "1", 1);
    on_threads(4, define_and_hit, NULL);
    ASSERT_NUMBER(cells("fast *"), 5001);
    ASSERT_NUMBER(total("fast f:0"), 20000);
    ASSERT_NUMBER(total("slow *"), 20000);
    ASSERT_NUMBER(total("slow f:5000"), 4);
}

Test(hits, a_mark_splits_them_exactly) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_add_hits(site_of("f", 0), 5, 0);
    jitstat_mark("warm");
    jitstat_flush();
    jitstat_add_hits(site_of("f", 0), 7, 0);
    cr_assert_str_eq(history("fast f:0"), "5 |warm 7");
}

Test(hits, do_not_grow_the_trace) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_site site = site_of("f", 0);
    uint64_t before = trace_bytes();
    hit_ten_million_times(&site);
    cr_assert_leq(trace_bytes() - before, 24);
}

Test(hits, stop_at_the_largest_count_rather_than_wrap) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_add_hits(site_of("f", 0), UINT64_MAX - 1, UINT64_MAX - 1);
    jitstat_add_hits(site_of("f", 0), 0, 5);
    ASSERT_NUMBER(total("fast f:0"), UINT64_MAX - 1);
    ASSERT_NUMBER(total("slow f:0"), UINT64_MAX);
}

Test(hits, zeroed_handles_record_nothing) {
    site_of("f", 0);
    for (int round = 0; round < 2; round++) {
        jitstat_slow((jitstat_site){0});
        jitstat_add_hits((jitstat_site){0}, UINT64_MAX, UINT64_MAX);
        jitstat_fast(jitstat_define_site((jitstat_method){0}, 0, "OP", 1));
        jitstat_count_exit(jitstat_define_exit((jitstat_site){0}, "guard"));
        jitstat_saw_type((jitstat_site){0}, jitstat_define_type("Int", 0, (jitstat_type){0}));
        ++*jitstat_slow_address((jitstat_site){0});
        jitstat_begin((jitstat_phase){0});
        jitstat_end((jitstat_phase){0});
    }
    ASSERT_NUMBER(cells("*"), 2);
    ASSERT_NUMBER(total("*"), 0);
    cr_assert_str_eq(steps("main"), "");
}

Test(hits, a_name_is_cut_at_64_kib) {
    char *name = g_strnfill(TRACE_MAX_NAME + 100, 'x');
    jitstat_define_phase(name);
    g_free(name);
    ASSERT_NUMBER(strspn(definitions() + strlen("phase "), "x"), TRACE_MAX_NAME);
}
