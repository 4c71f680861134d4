/* The adapter's entry, and the Jitstat module: the program's own marks and phases, and starting
 * and stopping. */
#include <errno.h>
#include <pthread.h>
#include <ruby.h>

#include "jitstat.h"
#include "recorder/vms/ruby/default_jit.h"
#include "recorder/vms/ruby/lifecycle.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/recording.h"
#include "recorder/vms/ruby/spawns.h"
#include "recorder/vms/ruby/suspects.h"
#include "recorder/vms/ruby/zjit_exits.h"

static struct hooks *offered;

struct open_phase {
    jitstat_phase phase;
    jitstat_span span; /* zeroed if the phase is on the thread's stack */
};

static const char *text_of(volatile VALUE *name) {
    if (RB_SYMBOL_P(*name))
        *name = rb_sym2str(*name);
    return rb_string_value_cstr(name);
}

static VALUE mark(VALUE self, VALUE name) {
    (void)self;
    text_of(&name);
    polling_serve();
    suspects_record();
    jitstat_mark(text_of(&name));
    return Qnil;
}

/* Fibers and M:N threads have machine stacks of their own. They take turns on a native thread, so
 * their phases do not nest with its phases. */
static bool is_on_native_stack(void) {
    static __thread void *lowest;
    static __thread size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest < size;
}

static VALUE run_block(VALUE unused) {
    (void)unused;
    return rb_yield_values(0);
}

static VALUE end_phase(VALUE address) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): rb_ensure passes one VALUE */
    const struct open_phase *open = (const struct open_phase *)address;
    if (open->span.id != 0)
        jitstat_close_span(open->span);
    else
        jitstat_end(open->phase);
    return Qnil;
}

static VALUE phase(VALUE self, VALUE name) {
    (void)self;
    rb_need_block();
    struct open_phase open = {.phase = jitstat_define_phase(text_of(&name))};
    if (open.phase.index == 0)
        return run_block(Qnil);
    if (is_on_native_stack())
        jitstat_begin(open.phase);
    else
        open.span = jitstat_open_span(open.phase);
    return rb_ensure(run_block, Qnil, end_phase, (VALUE)&open);
}

/* A program that never records is left as it is. */
static void begin(bool is_first, struct mode mode) {
    static bool is_prepared;
    if (!is_prepared) {
        is_prepared = true;
        recording_prepare(offered);
        lifecycle_start();
        spawns_follow();
        if (offered->wants_jit)
            default_jit_enable();
    }
    recording_begin(is_first, mode);
}

static VALUE start(VALUE self, VALUE path) {
    (void)self;
    path = rb_get_path(path);
    int error = jitstat_start(rb_string_value_cstr(&path));
    if (error != 0)
        rb_syserr_fail_str(error, path);
    begin(false, (struct mode){true, mode_from_environment().has_allocations});
    return Qtrue;
}

static VALUE stop(VALUE self) {
    (void)self;
    recording_end();
    jitstat_stop();
    return Qnil;
}

void jitstat_ruby_start(struct hooks *hooks) {
    rb_ext_ractor_safe(true);
    offered = hooks;
    VALUE module = rb_define_module("Jitstat");
    rb_define_singleton_method(module, "mark", mark, 1);
    rb_define_singleton_method(module, "phase", phase, 1);
    rb_define_singleton_method(module, "start", start, 1);
    rb_define_singleton_method(module, "stop", stop, 0);
    zjit_exits_take_over(hooks);
    if (jitstat_enabled())
        begin(true, mode_from_environment());
}
