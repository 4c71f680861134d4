/* The hook runs in the middle of a side exit, while the frame's values are still in registers. So
 * nothing here may run Ruby code or let the collector scan the stack. */
#include "recorder/vms/ruby/exits.h"

#include <errno.h>

#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/reasons.h"
#include "recorder/vms/ruby/table.h"

enum { MOST_DOUBTS = 4 };

/* ZJIT makes a stub for each site and reason, and never reuses its address. */
struct stub {
    struct reason *reason;
    jitstat_exit exit;
    unsigned doubts;
};

static struct table stubs;
static struct exit_hook *hook;
static bool is_started;
static bool wants_stacks;
static const char *shortfall = " Exits by site need --zjit-trace-exits and jitstat.so preloaded.";

bool exits_are_hooked(void) {
    return is_started && !hook->has_seen_ractor;
}

const char *exits_shortfall(void) {
    return shortfall;
}

/* A collection cannot start while it is disabled, and only marking scans the stack. */
static void poll_if_safe(const VALUE *pc) {
    if (!collections_are_at_rest_or_sweeping())
        return;
    int error = errno;
    frames_save_pc(pc); /* allocation tracing reads it */
    VALUE was_disabled = rb_gc_disable_no_rest();
    polling_serve();
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    errno = error;
}

/* A doubt means that exits have bypassed the hook. Polling settles those, and this one too. */
static void identify(struct stub *stub, const VALUE *pc) {
    jitstat_site site = frames_site_at(pc);
    stub->reason = site.index ? reasons_find_current() : NULL;
    if (stub->reason) {
        stub->exit = jitstat_define_exit(site, stub->reason->name);
    } else {
        stub->doubts++;
        poll_if_safe(pc);
    }
}

static const struct stub *identified_stub(const void *address, const VALUE *pc) {
    struct stub *stub = table_find(&stubs, (uintptr_t)address);
    if (stub && stub->reason)
        return stub;
    int error = errno;
    if (!stub)
        stub = table_add(&stubs, (uintptr_t)address, sizeof *stub);
    if (stub && stub->doubts < MOST_DOUBTS)
        identify(stub, pc);
    errno = error;
    return stub && stub->reason ? stub : NULL;
}

/* Ractors run in parallel, so from the first one on, exits are left for polling to settle. */
static void on_exit_taken(const void *address, const uintptr_t *pc) {
    if (!exits_are_hooked())
        return;
    const struct stub *stub = identified_stub(address, pc);
    if (stub) {
        stub->reason->explained++;
        if (wants_stacks)
            jitstat_count_exit_with_stack(stub->exit, frames_walk_callers, NULL);
        else
            jitstat_count_exit(stub->exit);
    }
    if (polling_is_due())
        poll_if_safe(pc);
}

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

static VALUE skip_dump(VALUE self) {
    (void)self;
    return Qnil;
}

/* Ruby would write zjit_exits_PID.dump at exit, without the exits that came here instead. */
static void prevent_dump(void) {
    VALUE overrides = rb_module_new();
    rb_define_private_method(overrides, "dump_locations", skip_dump, 0);
    rb_prepend_module(rb_singleton_class(rb_path2class("RubyVM::ZJIT")), overrides);
}

void exits_take_over(struct exit_hook *offered) {
    if (!offered->is_preloaded || !rb_zjit_trace_exit_locations_enabled_p ||
        !RB_TEST(rb_zjit_trace_exit_locations_enabled_p(NULL, Qnil)))
        return;
    prevent_dump();
    hook = offered;
    hook->handler = on_exit_taken;
}

void exits_start(VALUE module) {
    if (!hook)
        return;
    const char *fault = collections_are_followed() ? frames_self_test(module)
                                                   : "they need Ruby's default collector";
    if (fault) {
        fprintf(stderr, "jitstat: exits by site are off: %s\n", fault);
        shortfall = " Exits by site are off, because this Ruby failed the self-test.";
        return;
    }
    configure_stacks();
    shortfall = "";
    is_started = true;
}

void exits_stop(void) {
    is_started = false;
}
