#include "recorder/vms/ruby/exits.h"

#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/self_test.h"

static const struct hooks *offered;
static bool is_placing;
static bool wants_stacks;

static void configure_stacks(void) {
    const char *text = getenv("JITSTAT_EXIT_STACKS");
    if (!text || !*text)
        return;
    char *end = NULL;
    long long one_in = strtoll(text, &end, 10);
    if (*end != '\0' || one_in < 0 || one_in > UINT32_MAX) {
        fputs("jitstat: JITSTAT_EXIT_STACKS: not a number from 0 to 4294967295; using 0\n", stderr);
        return;
    }
    wants_stacks = one_in > 0;
    jitstat_sample_exit_stacks((uint32_t)one_in);
}

void exits_prepare(const struct hooks *hooks) {
    offered = hooks;
    if (hooks->is_preloaded && self_test_fault())
        fprintf(stderr, "jitstat: exits by site are off: %s\n", self_test_fault());
    configure_stacks();
}

void exits_set_on(bool is_on) {
    is_placing = is_on && offered->is_preloaded && !self_test_fault();
}

bool exits_have_sites(void) {
    return is_placing && !offered->has_seen_ractor;
}

void exits_count(jitstat_exit exit) {
    if (wants_stacks)
        jitstat_count_exit_with_stack(exit, frames_walk_callers, NULL);
    else
        jitstat_count_exit(exit);
}

const char *exits_shortfall(void) {
    if (!offered->is_preloaded)
        return " Exits by site need jitstat.so preloaded.";
    return self_test_fault() ? " Exits by site are off, because this Ruby failed the self-test."
                             : "";
}
