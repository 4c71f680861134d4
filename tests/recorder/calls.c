/* Calls, what sites see, and inlining decisions. */
#include "tests/recorder/recording.h"

RECORDING_SUITE(calls);

static jitstat_type type(const char *name) {
    return jitstat_define_type(name, JITSTAT_CONCRETE, (jitstat_type){0});
}

static jitstat_type numbered_type(int number) {
    char name[16];
    g_snprintf(name, sizeof name, "T%d", number);
    return type(name);
}

static jitstat_tuple tuple(jitstat_type only) {
    return jitstat_define_tuple(&only, 1);
}

static jitstat_frame enter(const char *method, const char *argument) {
    return jitstat_enter(
        &(jitstat_call){.method = method_named(method), .arguments = tuple(type(argument))});
}

Test(calls, are_kept_by_method_signature_and_tuple) {
    const jitstat_type types[] = {
        jitstat_define_type("Scalar", JITSTAT_READ_WRITE, type("Int")),
        jitstat_define_type("Int", JITSTAT_TYPE_OBJECT, (jitstat_type){0}),
        {0}};
    jitstat_call call = {.method = method_named("f")};
    jitstat_leave(jitstat_enter(&call));
    call.signature = jitstat_define_signature("3pos");
    for (int i = 0; i < 2; i++)
        jitstat_leave(jitstat_enter(&call));
    call.arguments = jitstat_define_tuple(types, 3);
    for (int i = 0; i < 3; i++)
        jitstat_leave(jitstat_enter(&call));
    ASSERT_NUMBER(total("calls f"), 1);
    ASSERT_NUMBER(total("calls 3pos f"), 2);
    ASSERT_NUMBER(total("calls 3pos f (Scalar:rw[Int],Int:U,?)"), 3);
}

Test(calls, have_osr_entries_and_a_greatest_depth) {
    jitstat_frame outer = enter("main", "Nil");
    jitstat_frame inner = {0};
    for (int depth = 0; depth < 500; depth++)
        inner = enter("f", "Int");
    jitstat_count_osr(outer);
    jitstat_count_osr(inner);
    jitstat_leave(outer);
    jitstat_count_osr(inner);
    enter("f", "Int");
    enter("g", "Int");
    ASSERT_NUMBER(total("osr main (Nil)"), 1);
    ASSERT_NUMBER(total("osr f (Int)"), 1);
    ASSERT_NUMBER(total("depth f (Int)"), 501);
    ASSERT_NUMBER(total("depth g (Int)"), 2);
}

Test(calls, what_a_site_sees_is_kept_apart_by_the_running_tuple) {
    jitstat_site site = site_of("f", 4);
    for (int i = 0; i < 9; i++) {
        jitstat_frame frame = enter("f", i % 3 ? "Int" : "Str");
        jitstat_saw_type(site, type("Num"));
        jitstat_saw_type(site, type("Num"));
        jitstat_saw_dispatch(site, 2);
        jitstat_saw_value(site, "pi");
        jitstat_leave(frame);
    }
    jitstat_saw_type(site, type("Num"));
    ASSERT_NUMBER(total("type f:4 (Int) Num"), 12);
    ASSERT_NUMBER(total("type f:4 (Str) Num"), 6);
    ASSERT_NUMBER(total("type f:4 Num"), 1);
    ASSERT_NUMBER(total("dispatch f:4 (Int) 2"), 6);
    ASSERT_NUMBER(total("value pi f:4 (Str)"), 3);
}

Test(calls, credit_the_callers_site) {
    enter("f", "Int");
    jitstat_call call = {
        .method = method_named("g"), .arguments = tuple(type("Str")), .from = site_of("f", 8)};
    for (int i = 0; i < 5; i++) {
        call.caller_is_outer = i < 2;
        jitstat_leave(jitstat_enter(&call));
    }
    call.resumed = true;
    jitstat_enter(&call);
    jitstat_saw_type(site_of("g", 0), type("Num"));
    ASSERT_NUMBER(total("calls g (Str)"), 5);
    ASSERT_NUMBER(total("callee f:8 (Int) g"), 5);
    ASSERT_NUMBER(total("outer f:8 (Int) g"), 2);
    ASSERT_NUMBER(total("arguments f:8 (Int) (Str)"), 5);
    ASSERT_NUMBER(total("type g:0 (Str) Num"), 1);
}

Test(calls, frames_unwound_without_notice_are_dropped) {
    enter("catcher", "Int");
    jitstat_frame stale = {0};
    for (int i = 0; i < 100; i++) {
        stale = enter("middle", "Str");
        enter("thrower", "Str");
        jitstat_saw_type(site_of("catcher", 9), type("Error"));
    }
    enter("next", "Int");
    jitstat_leave(stale);
    enter("last", "Int");
    ASSERT_NUMBER(total("type catcher:9 (Int) Error"), 100);
    ASSERT_NUMBER(total("depth thrower (Str)"), 3);
    ASSERT_NUMBER(total("depth last (Int)"), 3);
}

static void *see_40_types(void *unused) {
    jitstat_frame frame = enter("f", "Int");
    for (int i = 0; i < 400; i++) {
        jitstat_saw_type(site_of("f", 0), numbered_type(i % 40));
        jitstat_saw_dispatch(site_of("f", 0), i % 40);
        jitstat_saw_value(site_of("f", 0), (char[]){(char)('A' + i % 40), 0});
    }
    jitstat_leave(frame);
    return unused;
}

Test(calls, a_site_keeps_16_things_and_counts_the_rest_as_other) {
    on_threads(3, see_40_types, NULL);
    ASSERT_NUMBER(total("depth f (Int)"), 1);
    ASSERT_NUMBER(cells("type *"), 17);
    ASSERT_NUMBER(total("type f:0 (Int) T15"), 30);
    ASSERT_NUMBER(total("type f:0 (Int) other"), 24 * 30);
    ASSERT_NUMBER(total("dispatch f:0 (Int) other"), 24 * 30);
    ASSERT_NUMBER(total("value f:0 (Int) other"), 24 * 30);
    ASSERT_NUMBER(total("value *"), 1200);
}

Test(calls, a_method_keeps_32_tuples_and_counts_the_rest_as_other) {
    for (int i = 0; i < 100; i++) {
        jitstat_frame frame = jitstat_enter(
            &(jitstat_call){.method = method_named("f"), .arguments = tuple(numbered_type(i))});
        jitstat_saw_type(site_of("f", 0), type("Num"));
        jitstat_leave(frame);
    }
    ASSERT_NUMBER(cells("calls *"), 33);
    ASSERT_NUMBER(total("calls f (other) other"), 68);
    ASSERT_NUMBER(total("type f:0 (other) Num"), 68);
    ASSERT_NUMBER(total("type *"), 100);
}

Test(calls, tuples_past_the_limit_are_one) {
    static jitstat_type types[513];
    for (int i = 0; i < 513; i++)
        types[i] = numbered_type(i);
    jitstat_tuple last = {0};
    for (int i = 0; i < 513 * 513; i++)
        last = jitstat_define_tuple((jitstat_type[]){types[i / 513], types[i % 513]}, 2);
    ASSERT_NUMBER(last.index, 262144 + 1);
    ASSERT_NUMBER(jitstat_define_tuple((jitstat_type[]){types[0], types[1]}, 2).index, 2);
    jitstat_enter(&(jitstat_call){.method = method_named("f"), .arguments = last});
    ASSERT_NUMBER(total("calls f (other)"), 1);
}

Test(calls, inlining_decisions_keep_their_figures_and_runs) {
    jitstat_inlining yes = {site_of("f", 2), method_named("g"), true, "hot", 30, 900, 0};
    jitstat_inlining no = {site_of("f", 2), method_named("g"), false, "big", 800,
                           JITSTAT_UNKNOWN, JITSTAT_UNKNOWN};
    jitstat_count_inlining(&yes);
    yes.size = 25;
    jitstat_count_inlining(&yes);
    jitstat_count_inlining(&no);
    jitstat_add(jitstat_define_inlining_runs(&no), 40);
    *jitstat_counter_address(jitstat_define_inlining_runs(&no)) += 2;
    ASSERT_NUMBER(total("decision hot f:2 1 g"), 2);
    ASSERT_NUMBER(total("size hot f:2 1 g"), 25);
    ASSERT_NUMBER(total("frequency hot f:2 1 g"), 900);
    cr_assert_str_eq(history("locals hot f:2 1 g"), "0");
    ASSERT_NUMBER(total("decision big f:2 g"), 1);
    ASSERT_NUMBER(total("runs big f:2 g"), 42);
    ASSERT_NUMBER(cells("frequency big *") + cells("locals big *"), 0);
}

/* Far more of them than a thread's cache holds, each made often enough to be answered from it. */
Test(calls, known_tuples_and_calls_are_never_confused) {
    enum { TYPES = 6, METHODS = 3000, ROUNDS = 3 };
    jitstat_type types[TYPES];
    for (int i = 0; i < TYPES; i++)
        types[i] = i > 0 ? numbered_type(i) : (jitstat_type){0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int count = 0, all = 1, key = 1; count <= 5; count++, all *= TYPES) {
            for (int number = 0; number < all; number++, key++) {
                jitstat_type list[5];
                for (int i = 0, rest = number; i < count; i++, rest /= TYPES)
                    list[i] = types[rest % TYPES];
                ASSERT_NUMBER(jitstat_define_tuple(list, (size_t)count).index, key);
            }
        }
    }
    for (uint32_t i = 0; i < ROUNDS * METHODS * 2; i++) {
        jitstat_frame outer = enter("main", i % 2 ? "Int" : "Str");
        jitstat_call call = {.method = jitstat_define_method("unit", i / 2 % METHODS, "g", 1),
                             .from = site_of("main", i / 2 % METHODS)};
        for (int again = 0; again < 3; again++) {
            call.resumed = again == 2;
            jitstat_leave(jitstat_enter(&call));
        }
        jitstat_leave(outer);
    }
    ASSERT_NUMBER(total("calls g"), 4 * ROUNDS * METHODS);
    ASSERT_NUMBER(total("callee main:1234 (Int) g"), 2 * ROUNDS);
    ASSERT_NUMBER(total("callee * (Str) g"), 2 * ROUNDS * METHODS);
    ASSERT_NUMBER(total("depth g"), 2 * METHODS);
}
