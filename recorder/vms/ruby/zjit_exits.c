/* The hook runs in the middle of a side exit, while the frame's values are still in registers. So
 * nothing here may run Ruby code or let the collector scan the stack. */
#include "recorder/vms/ruby/zjit_exits.h"

#include <errno.h>

#include "recorder/vms/common/map.h"
#include "recorder/vms/ruby/advice.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/suspects.h"
#include "recorder/vms/ruby/zjit_reasons.h"

enum { MOST_DOUBTS = 4 };

/* ZJIT makes a stub for each site and reason, and never reuses its address. */
struct stub {
    struct reason *reason;
    jitstat_exit exit;
    unsigned doubts;
};

static struct map stubs;

/* With ZJIT's statistics off there are no reasons, and the bytecode is the best hint. */
static void define_exit(struct stub *stub, jitstat_site site, const char *bytecode) {
    char hint[64];
    snprintf(hint, sizeof hint, "exit at %s", bytecode);
    const char *reason = stub->reason->key ? stub->reason->name : hint;
    advice_define(EXIT, reason, reason);
    stub->exit = jitstat_define_exit(site, reason);
    suspects_excuse(current_thread()->context->frame->iseq);
}

/* A doubt means that exits have bypassed the hook. Polling settles those, and this one too. */
static void identify(struct stub *stub, const VALUE *pc) {
    code_lock();
    const struct instruction *found = frames_instruction_at(pc);
    struct instruction instruction = found ? *found : (struct instruction){0};
    code_unlock();
    stub->reason = instruction.site.index ? reasons_find_current() : NULL;
    if (stub->reason) {
        define_exit(stub, instruction.site, code_bytecode(&instruction));
    } else {
        stub->doubts++;
        polling_serve_in_compiled_code(pc);
    }
}

static const struct stub *identified_stub(const void *address, const VALUE *pc) {
    struct stub *stub = map_get(&stubs, (uintptr_t)address).pointer;
    if (stub && stub->reason)
        return stub;
    int error = errno;
    if (!stub)
        stub = map_add(&stubs, (uintptr_t)address, sizeof *stub);
    if (stub && stub->doubts < MOST_DOUBTS)
        identify(stub, pc);
    errno = error;
    return stub && stub->reason ? stub : NULL;
}

/* An exit that gets no site here is left for polling to settle. */
static void on_exit_taken(const void *address, const uintptr_t *pc) {
    if (!exits_have_sites())
        return;
    const struct stub *stub = identified_stub(address, pc);
    if (stub) {
        stub->reason->explained++;
        exits_count(stub->exit);
    }
    if (polling_is_due())
        polling_serve_in_compiled_code(pc);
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

void zjit_exits_take_over(struct hooks *hooks) {
    if (!hooks->traces_zjit_exits)
        return;
    prevent_dump();
    hooks->zjit_exit = on_exit_taken;
}
