/* Counts that live at fixed addresses: those made for compiled code, and the VM's own. */
#include <stdlib.h>
#include <sys/mman.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(addresses);

typedef void compiled(void);

/* Machine code for an increment of *address, as a JIT would emit it. */
static compiled *compile_increment(uint64_t *address, bool locked) {
#if defined(__x86_64__)
    /* mov rax, address; lock or nop; inc qword [rax]; ret */
    uint8_t code[] = {0x48, 0xb8, [10] = locked ? 0xf0 : 0x90, 0x48, 0xff, 0x00, 0xc3};
    memcpy(code + 2, &address, sizeof address);
#elif defined(__aarch64__)
    /* ldr x0, address; 1: ldxr x1, [x0]; add x1, x1, 1; stxr w2, x1, [x0]; cbnz w2, 1b; ret */
    uint32_t code[8] = {0x580000c0, 0xc85f7c01, 0x91000421, 0xc8027c01, 0x35ffffa2, 0xd65f03c0};
    memcpy(code + 6, &address, sizeof address);
    (void)locked;
#else
    uint8_t code[1] = {0};
    (void)address, (void)locked;
    cr_skip_test("no machine code for this processor");
#endif
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(page, MAP_FAILED);
    memcpy(page, code, sizeof code);
    cr_assert_eq(mprotect(page, 4096, PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache(page, page + sizeof code);
    return (compiled *)page;
}

static void *run_100000_times(void *code) {
    for (int i = 0; i < 100000; i++)
        ((compiled *)code)();
    return NULL;
}

Test(addresses, stay_put_for_generated_code_while_tables_grow) {
    jitstat_site site = site_of("f", 0);
    uint64_t *address = jitstat_slow_address(site);
    compiled *code = compile_increment(address, false);
    run_100000_times(code);
    for (uint32_t index = 1; index <= 5000; index++)
        *jitstat_fast_address(site_of("f", index)) += index;
    run_100000_times(code);
    jitstat_slow(site);
    cr_assert_eq(jitstat_slow_address(site), address);
    ASSERT_NUMBER(total("slow f:0"), 200001);
    ASSERT_NUMBER(total("fast f:4321"), 4321);
    ASSERT_NUMBER(total("fast *"), 5000 * 5001 / 2);
}

Test(addresses, are_exact_under_threads_with_a_locked_add) {
    setenv("JITSTAT_FLUSH_MS", "1", 1);
    jitstat_counter counter = jitstat_define_counter("a");
    on_threads(4, run_100000_times, compile_increment(jitstat_counter_address(counter), true));
    ASSERT_NUMBER(jitstat_read(counter), 400000);
    ASSERT_NUMBER(total("counter a"), 400000);
}

Test(addresses, are_valid_with_recording_off) {
    unsetenv("JITSTAT_TRACE");
    jitstat_counter counter = jitstat_define_counter("a");
    run_100000_times(compile_increment(jitstat_counter_address(counter), false));
    run_100000_times(compile_increment(jitstat_slow_address(site_of("f", 0)), false));
    ASSERT_NUMBER(jitstat_read(counter), 0);
    ASSERT_NUMBER(trace_bytes(), 0);
}

Test(addresses, a_watch_counts_until_it_is_taken_back) {
    jitstat_counter counter = jitstat_define_counter("a");
    uint64_t *variable = g_new(uint64_t, 1);
    *variable = UINT64_C(1) << 40;
    jitstat_watch64(counter, variable);
    jitstat_watch64(counter, variable);
    ASSERT_NUMBER(jitstat_read(counter), UINT64_C(1) << 40);
    *variable += 5;
    jitstat_unwatch(variable);
    *variable += 1000;
    jitstat_flush();
    g_free(variable);
    ASSERT_NUMBER(total("counter a"), (UINT64_C(1) << 40) + 5);
}

Test(addresses, a_32_bit_watch_may_wrap_between_flushes) {
    static uint32_t variable;
    jitstat_watch32(jitstat_define_counter("a"), &variable);
    for (int round = 0; round < 5; round++) {
        variable += 3000000000U;
        jitstat_flush();
    }
    ASSERT_NUMBER(total("counter a"), UINT64_C(15000000000));
}

Test(addresses, a_64_bit_watch_that_falls_has_restarted) {
    static uint64_t variable = 100;
    jitstat_watch64(jitstat_define_counter("a"), &variable);
    jitstat_flush();
    variable = 7;
    ASSERT_NUMBER(total("counter a"), 107);
}

Test(addresses, many_watches_come_and_go_in_any_order) {
    enum { VARIABLES = 20000 };
    static uint32_t variables[VARIABLES];
    static bool watched[VARIABLES];
    jitstat_counter counters[] = {jitstat_define_counter("a"), jitstat_define_counter("b")};
    GRand *random = g_rand_new_with_seed(1);
    uint64_t expected = 0;
    for (int step = 0; step < 10 * VARIABLES; step++) {
        int i = g_rand_int_range(random, 0, VARIABLES);
        variables[i]++;
        expected += watched[i] ? 1 : variables[i];
        for (int which = 0; which < 2; which++)
            jitstat_watch32(counters[which], &variables[i]);
        watched[i] = g_rand_boolean(random);
        if (!watched[i])
            jitstat_unwatch(&variables[i]);
    }
    g_rand_free(random);
    ASSERT_NUMBER(total("counter a"), expected);
    ASSERT_NUMBER(total("counter b"), expected);
}
