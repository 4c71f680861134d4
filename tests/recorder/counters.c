#include <stdlib.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(counters);

#define VM_COUNTERS(X)                                                                             \
    X(guard, "exit/guard", JITSTAT_COUNT, JITSTAT_BASIC)                                           \
    X(code, "code", JITSTAT_BYTES, JITSTAT_BASIC)                                                  \
    X(compile, "time/compile", JITSTAT_NANOSECONDS, JITSTAT_DETAILED)
JITSTAT_COUNTERS(vm_counters, VM_COUNTERS)

Test(counters, a_list_defines_them_all_with_their_units) {
    struct vm_counters counters = vm_counters_define();
    jitstat_add(counters.guard, 2);
    jitstat_add(counters.code, 4096);
    ASSERT_NUMBER(total("counter exit/guard"), 2);
    ASSERT_NUMBER(total("counter code bytes"), 4096);
    ASSERT_NUMBER(total("counter time/compile ns"), 0);
}

Test(counters, the_basic_level_turns_the_detailed_ones_off) {
    setenv("JITSTAT_LEVEL", "basic", 1);
    struct vm_counters counters = vm_counters_define();
    jitstat_add(counters.guard, 2);
    jitstat_add(counters.compile, 3);
    cr_assert_eq(counters.compile.index, 0);
    ASSERT_NUMBER(cells("*"), 2);
    ASSERT_NUMBER(total("*"), 2);
}

Test(counters, are_found_by_name) {
    jitstat_counter made = jitstat_define_counter("ccall/Integer#\\/");
    jitstat_define_typed_op("ccall");
    cr_assert(made.index != 0 && jitstat_find_counter("ccall/Integer#\\/").index == made.index);
    cr_assert_eq(jitstat_find_counter("ccall").index, 0);
}

static void *add_five(void *counter) {
    for (int i = 0; i < 5; i++)
        jitstat_add(*(jitstat_counter *)counter, 1);
    return NULL;
}

static void list(const char *path, uint64_t value, void *text) {
    cr_assert_eq(jitstat_read(jitstat_find_counter(path)), value);
    g_string_append_printf(text, "%s=%" PRIu64 " ", path, value);
}

Test(counters, can_be_read_inside_the_process) {
    struct vm_counters counters = vm_counters_define();
    on_threads(3, add_five, &counters.guard);
    add_five(&counters.guard);
    *jitstat_counter_address(counters.code) += 9;
    GString *text = g_string_new("");
    jitstat_read_all(list, text);
    cr_assert_str_eq(text->str, "exit/guard=20 code=9 time/compile=0 ");
    g_string_free(text, true);
    ASSERT_NUMBER(total("counter exit/guard"), 20);
}

Test(counters, a_reset_is_a_mark_and_loses_nothing) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_counter counter = jitstat_define_counter("a");
    jitstat_counter op = jitstat_define_typed_op("b");
    add_five(&counter);
    add_five(&op);
    jitstat_reset();
    jitstat_add(counter, 2);
    ASSERT_NUMBER(jitstat_read(counter), 2);
    ASSERT_NUMBER(jitstat_read(op), 0);
    cr_assert_str_eq(history("counter a"), "5 |reset 2");
}

Test(counters, a_timer_adds_the_time_of_its_block) {
    struct vm_counters counters = vm_counters_define();
    int64_t before = g_get_monotonic_time();
    for (int round = 0; round < 2; round++) {
        JITSTAT_TIMER(counters.compile);
        g_usleep(3000);
    }
    uint64_t elapsed = (uint64_t)(g_get_monotonic_time() - before + 1) * 1000;
    uint64_t timed = total("counter time/compile ns");
    cr_assert(timed >= 6000000 && timed <= elapsed);
}

Test(counters, code_sites_come_and_go) {
    jitstat_counter counter = jitstat_define_counter("a");
    jitstat_add_code_sites(counter, 5);
    jitstat_add_code_sites(counter, -2);
    ASSERT_NUMBER(total("sites a"), 3);
}

Test(counters, a_ratio_names_its_part_and_its_whole) {
    jitstat_define_ratio("in JIT", "insn/jit", (const char *[]){"insn/jit", "insn/vm"}, 2);
    cr_assert_str_eq(definitions(), "ratio in JIT: insn/jit of insn/jit insn/vm\n");
}

Test(counters, a_gauge_keeps_its_extremes_between_flushes) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_gauge gauge = jitstat_define_gauge("code", JITSTAT_BYTES);
    jitstat_set_gauge(gauge, 100);
    jitstat_add_gauge(gauge, -130);
    jitstat_add_gauge(gauge, 37);
    jitstat_mark("m");
    jitstat_set_gauge(gauge, 7);
    cr_assert_eq(jitstat_read_gauge(gauge), 7);
    cr_assert_str_eq(history("gauge code bytes"), "-30 100 7 |m");
}

static void *raise_gauge(void *gauge) {
    for (int i = 0; i < 100000; i++)
        jitstat_add_gauge(*(jitstat_gauge *)gauge, i % 2 ? -1 : 2);
    return NULL;
}

Test(counters, a_gauge_is_exact_under_threads) {
    jitstat_gauge gauge = jitstat_define_gauge("live", JITSTAT_COUNT);
    on_threads(4, raise_gauge, &gauge);
    ASSERT_NUMBER(total("gauge live"), 200000);
}

Test(counters, a_histogram_counts_by_bucket) {
    jitstat_histogram sizes = jitstat_define_histogram("size", 10);
    const uint64_t values[] = {0, 9, 10, 19, 15, UINT64_MAX};
    for (int i = 0; i < 6; i++)
        jitstat_observe(sizes, values[i]);
    ASSERT_NUMBER(total("bucket size 10"), 2);
    ASSERT_NUMBER(total("bucket size 10 10"), 3);
    ASSERT_NUMBER(total("bucket size 10 18446744073709551610"), 1);
}

Test(counters, a_histogram_is_bounded_and_its_total_exact) {
    jitstat_histogram sizes = jitstat_define_histogram("size", 1);
    for (uint64_t value = 0; value < 300000; value++)
        jitstat_observe(sizes, value);
    jitstat_observe(sizes, 5);
    ASSERT_NUMBER(cells("bucket *"), 4096 + 1);
    ASSERT_NUMBER(total("bucket size 1 5"), 2);
    ASSERT_NUMBER(total("bucket size 1 other"), 300000 - 4096);
}
