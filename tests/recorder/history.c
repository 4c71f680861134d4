/* Compilations, invalidations and aborts. */
#include "tests/recorder/recording.h"

RECORDING_SUITE(history);

static unsigned occurrences(const char *part) {
    unsigned count = 0;
    for (const char *at = definitions(); (at = strstr(at, part)); at++)
        count++;
    return count;
}

Test(history, has_each_event_and_their_totals) {
    jitstat_tier jit = jitstat_define_tier("jit", JITSTAT_TIER_COMPILED);
    jitstat_aborted(site_of("f", 4), "too big");
    jitstat_compiled(method_named("f"), jit, 100);
    jitstat_invalidated(method_named("f"), site_of("g", 8), "redefined");
    jitstat_invalidated(method_named("f"), (jitstat_site){0}, "flush");
    jitstat_compiled_at(site_of("f", 6), jit, 20, "stitch");
    cr_assert(g_str_has_suffix(definitions(), "aborted f ? f:4 too big 0\n"
                                              "compiled f jit ?  100\n"
                                              "invalidated f ? g:8 redefined 0\n"
                                              "invalidated f ? ? flush 0\n"
                                              "compiled f jit f:6 stitch 20\n"));
    ASSERT_NUMBER(total("compiles f jit"), 2);
    ASSERT_NUMBER(total("code f jit bytes"), 120);
    ASSERT_NUMBER(total("invalidations redefined f g:8"), 1);
    ASSERT_NUMBER(total("invalidations flush f"), 1);
    ASSERT_NUMBER(total("aborts too big f:4"), 1);
}

Test(history, keeps_the_first_64_events_and_the_latest_of_each_flush) {
    setenv("JITSTAT_FLUSH_MS", "0", 1);
    jitstat_tier jit = jitstat_define_tier("jit", JITSTAT_TIER_COMPILED);
    for (uint64_t bytes = 1; bytes <= 10000; bytes++) {
        jitstat_compiled(method_named("f"), jit, bytes);
        if (bytes % 5000 == 0) {
            jitstat_compiled(method_named("g"), jit, 1);
            jitstat_flush();
        }
    }
    ASSERT_NUMBER(occurrences("compiled f "), 66);
    ASSERT_NUMBER(occurrences("  64\ncompiled f jit ?  5000\ncompiled g"), 1);
    ASSERT_NUMBER(occurrences("  10000\ncompiled g"), 1);
    ASSERT_NUMBER(total("compiles f jit"), 10000);
    ASSERT_NUMBER(total("code f jit bytes"), 10000 * 10001 / 2);
}

Test(history, reasons_are_bounded_and_the_total_exact) {
    for (int i = 0; i < 1000; i++) {
        char reason[16];
        g_snprintf(reason, sizeof reason, "why %d", i);
        jitstat_invalidated(method_named("f"), (jitstat_site){0}, reason);
    }
    ASSERT_NUMBER(cells("invalidations *"), 257);
    ASSERT_NUMBER(total("invalidations *"), 1000);
}
