/* The structs that a host fills in may be smaller or larger than the library knows them. */
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/recorder/recording.h"

RECORDING_SUITE(growth);

/* A copy of the first `size` bytes, with a page that cannot be read just after them. */
static const void *at_the_edge(const void *whole, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(pages + page, page, PROT_NONE), 0);
    return memcpy(pages + page - size, whole, size);
}

Test(growth, fields_that_the_caller_does_not_know_are_zero) {
    jitstat_inlining decision = {site_of("f", 2), method_named("g"), true, "hot", 30, 900, 5};
    size_t size = offsetof(jitstat_inlining, locals);
    jitstat_count_inlining_v1(at_the_edge(&decision, size), size);
    ASSERT_NUMBER(total("frequency hot f:2 1 g"), 900);
    ASSERT_NUMBER(total("locals hot f:2 1 g"), 0);

    jitstat_cause_info cause = {"shapes", "Advice.", 11, "Why.", 50, 1};
    size = offsetof(jitstat_cause_info, explanation);
    jitstat_define_cause_v1(at_the_edge(&cause, size), size);
    cr_assert(strstr(definitions(), "cause shapes:  Advice. 11 0 0\n"));
}

Test(growth, fields_that_the_library_does_not_know_are_ignored) {
    struct {
        jitstat_call call;
        uint64_t later[8];
    } newer = {{.method = method_named("f")}, {UINT64_MAX}};
    for (int i = 0; i < 3; i++)
        jitstat_leave(jitstat_enter_v1(&newer.call, sizeof newer));
    ASSERT_NUMBER(total("calls f"), 3);
}

/* As a program does that was built against version 1.0, whose header had no inline wrappers. */
Test(growth, the_exported_calls_read_the_structs_of_version_1_0) {
    struct {
        uint32_t method, arguments;
        const void *signature;
        uint32_t from;
        bool caller_is_outer, resumed;
        uint16_t padding;
    } call = {method_named("g").index, 0, NULL, site_of("f", 2).index, true, false, UINT16_MAX};
    struct {
        uint32_t site, callee;
        bool inlined;
        const char *reason;
        int64_t size, frequency, locals;
    } decision = {call.from, call.method, true, "hot", 30, 900, 5};
    jitstat_frame (*enter)(const void *) = dlsym(RTLD_DEFAULT, "jitstat_enter");
    void (*count_inlining)(const void *) = dlsym(RTLD_DEFAULT, "jitstat_count_inlining");
    for (int i = 0; i < 3; i++, call.padding--)
        jitstat_leave(enter(at_the_edge(&call, sizeof call)));
    count_inlining(at_the_edge(&decision, sizeof decision));
    ASSERT_NUMBER(total("outer f:2 g"), 3);
    ASSERT_NUMBER(total("locals hot f:2 1 g"), 5);
}
