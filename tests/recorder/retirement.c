/* Code that dies. */
#include <malloc.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(retirement);

/* Everything that can be made from a method. */
struct code {
    jitstat_method method;
    jitstat_site site;
    jitstat_exit exit;
    jitstat_miss miss;
    uint64_t *address;
};

static struct code load(uint64_t number) {
    char name[32];
    g_snprintf(name, sizeof name, "g%" PRIu64, number);
    struct code code = {.method = jitstat_define_method(name, number, name, 1)};
    jitstat_set_source(name, name, strlen(name));
    code.site = jitstat_define_site(code.method, 2, "ADD", 1);
    code.exit = jitstat_define_exit(code.site, "guard");
    code.miss = jitstat_define_miss(code.site, jitstat_define_cause("shapes", "", 0), name);
    code.address = jitstat_fast_address(code.site);
    return code;
}

static size_t walk(jitstat_site *callers, size_t capacity, void *site) {
    callers[0] = *(jitstat_site *)site;
    return capacity > 0;
}

static void run(struct code code, jitstat_site caller) {
    jitstat_tier tier = jitstat_define_tier("vm", JITSTAT_TIER_COMPILED);
    jitstat_frame frame = jitstat_enter(&(jitstat_call){.method = code.method, .from = caller});
    jitstat_count_osr(frame);
    jitstat_fast(code.site);
    ++*code.address;
    jitstat_slow_because(code.miss);
    jitstat_count_exit_with_stack(code.exit, walk, &caller);
    jitstat_saw_type(code.site, jitstat_define_type("Int", 0, (jitstat_type){0}));
    jitstat_add_sample((jitstat_site[]){code.site, caller}, 2, tier, 10);
    jitstat_compiled(code.method, tier, 8);
    jitstat_count_inlining(&(jitstat_inlining){code.site, code.method, true, "hot", 1, 2, 3});
    jitstat_leave(frame);
}

static void churn(uint64_t first, uint64_t count, jitstat_site caller) {
    for (uint64_t number = first; number < first + count; number++) {
        struct code code = load(number);
        run(code, caller);
        jitstat_retire(code.method);
    }
}

Test(retirement, counts_stay_under_the_methods_name) {
    churn(1, 3, site_of("main", 0));
    ASSERT_NUMBER(total("fast g2:2"), 2);
    ASSERT_NUMBER(total("miss g2 g2:2 shapes"), 1);
    ASSERT_NUMBER(total("time g2:2 vm main:0 ns sampled"), 10);
    churn(2, 1, site_of("main", 0));
    ASSERT_NUMBER(total("fast g2:2"), 4);
}

Test(retirement, a_method_that_is_defined_again_at_once_lives_on) {
    jitstat_retire(load(1).method);
    struct code code = load(1);
    jitstat_flush();
    jitstat_fast(code.site);
    ASSERT_NUMBER(total("fast g1:2"), 1);
}

static size_t allocated(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

Test(retirement, memory_and_the_trace_are_flat_and_every_total_exact) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_site caller = site_of("main", 0);
    churn(0, 20000, caller);
    uint64_t bytes = trace_bytes();
    size_t memory = allocated();
    churn(20000, 40000, caller);
    cr_assert_lt(trace_bytes() - bytes, 10000);
    cr_assert_leq(allocated(), memory + memory / 10);
    ASSERT_NUMBER(total("fast (short-lived code)ADD"), 2 * (60000 - 4096));
    ASSERT_NUMBER(total("time (short-lived code)ADD vm main:0 ns sampled"), 10 * (60000 - 4096));
    const char *const once[] = {"slow *",   "miss *", "exit *",    "calls *",    "osr *",
                                "callee *", "type *", "samples *", "compiles *", "decision *"};
    for (size_t i = 0; i < G_N_ELEMENTS(once); i++)
        cr_assert_eq(total(once[i]), 60000, "%s", once[i]);
}

Test(retirement, code_that_lives_on_or_works_hard_keeps_its_name) {
    jitstat_site caller = site_of("main", 0);
    churn(0, 5000, caller);
    struct code kept = load(100000);
    struct code busy = load(100001);
    run(kept, caller);
    jitstat_add_hits(busy.site, 5000000, 1);
    jitstat_retire(busy.method);
    churn(5000, 5000, kept.site);
    ASSERT_NUMBER(total("fast g100000:2"), 2);
    ASSERT_NUMBER(total("fast g100001:2"), 5000000);
    ASSERT_NUMBER(total("time (short-lived code)ADD vm g100000:2 ns sampled"), 50000);
    cr_assert(strstr(definitions(), "compiled g100000 vm"));
}

/* The count refers to one method that is in the trace and retired, and one that is held back. */
Test(retirement, a_count_between_old_code_and_new_is_not_lost) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    struct code old = load(100000);
    churn(0, 5000, (jitstat_site){0});
    struct code young = load(100001);
    jitstat_count_exit_with_stack(young.exit, walk, &old.site);
    jitstat_retire(old.method);
    churn(5000, 2000, (jitstat_site){0});
    ASSERT_NUMBER(total("exit guard * g100000:2"), 1);
}

Test(retirement, handles_that_are_a_little_late_count_nothing) {
    jitstat_site caller = site_of("main", 0);
    struct code dead = load(100000);
    jitstat_retire(dead.method);
    jitstat_flush();
    for (uint64_t number = 0; number < 100; number++) {
        load(number);
        run(dead, caller);
        jitstat_retire(dead.method);
    }
    ASSERT_NUMBER(total("fast *") + total("slow *") + total("exit *") + total("miss *"), 0);
}

Test(retirement, handles_that_are_very_late_harm_no_counter) {
    jitstat_site caller = site_of("main", 0);
    struct code dead[50];
    for (uint64_t round = 0; round < 50; round++) {
        run(dead[round] = load(100000 + round), caller);
        jitstat_retire(dead[round].method);
        churn(400 * round, 400, caller);
        char name[16];
        g_snprintf(name, sizeof name, "n%" PRIu64, round);
        jitstat_add(jitstat_define_counter(name), 1);
        jitstat_set_gauge(jitstat_define_gauge(name, JITSTAT_COUNT), 1);
        for (uint64_t i = 0; i <= round; i++) {
            run(dead[i], dead[round].site);
            jitstat_aborted(dead[i].site, "late");
            jitstat_invalidated(dead[i].method, dead[round - i].site, "late");
        }
    }
    ASSERT_NUMBER(total("counter *"), 50);
    ASSERT_NUMBER(total("gauge *"), 50);
}
