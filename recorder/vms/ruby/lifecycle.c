#include "recorder/vms/ruby/lifecycle.h"

#include <ruby.h>

#include "jitstat.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/stats.h"

static bool is_forked;

static void finish(void) {
    if (polling_is_on())
        stats_record();
    polling_stop();
    exits_stop();
    collections_stop();
    jitstat_flush(); /* after an uncaught signal, Ruby goes on to kill itself with it */
}

static VALUE finalize(RB_BLOCK_CALL_FUNC_ARGLIST(object_id, data)) {
    (void)object_id, (void)data, (void)argc, (void)argv, (void)blockarg;
    finish();
    return Qnil;
}

static void start_child(void) {
    is_forked = true;
    collections_disown_cycle();
    if (polling_is_on())
        stats_skip();
    polling_restart_in_child();
}

/* The functions below override methods of Ruby. */

static VALUE call_original(int count, const VALUE *arguments) {
    return rb_call_super_kw(count, arguments, RB_PASS_CALLED_KEYWORDS);
}

static VALUE around_fork(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE child = call_original(count, arguments);
    if (child == RB_INT2FIX(0))
        start_child();
    return child;
}

/* The parent ends inside it, without notice. */
static VALUE around_daemon(int count, VALUE *arguments, VALUE self) {
    (void)self;
    polling_serve();
    VALUE result = call_original(count, arguments);
    start_child();
    return result;
}

/* exit! is a normal end for a forked child. */
static VALUE before_abrupt_exit(int count, VALUE *arguments, VALUE self) {
    (void)self;
    polling_serve();
    if (is_forked) {
        finish();
        jitstat_finish();
    }
    return call_original(count, arguments);
}

/* The trace then agrees with Ruby's report, and leaves out the work of printing it. */
static VALUE before_report(int count, VALUE *arguments, VALUE self) {
    (void)self;
    finish();
    return call_original(count, arguments);
}

static VALUE around_reset(int count, VALUE *arguments, VALUE self) {
    (void)self;
    polling_serve();
    VALUE result = call_original(count, arguments);
    if (polling_is_on())
        stats_skip();
    return result;
}

static VALUE overrides_of(VALUE module) {
    VALUE overrides = rb_module_new();
    rb_prepend_module(rb_singleton_class(module), overrides);
    return overrides;
}

static void follow_jit(const char *name, const char *const *reports) {
    VALUE vm = rb_path2class("RubyVM");
    if (!rb_const_defined_at(vm, rb_intern(name)))
        return;
    VALUE overrides = overrides_of(rb_const_get_at(vm, rb_intern(name)));
    rb_define_method(overrides, "reset_stats!", around_reset, -1);
    for (; *reports; reports++)
        rb_define_private_method(overrides, *reports, before_report, -1);
}

/* Finalizers run after every at_exit block and thread, even those that were set up earlier. */
static void follow_exit(void) {
    VALUE keepsake = rb_obj_alloc(rb_cObject);
    rb_gc_register_mark_object(keepsake);
    rb_define_finalizer(keepsake, rb_proc_new(finalize, Qnil));
}

void lifecycle_start(void) {
    VALUE process = overrides_of(rb_mProcess);
    rb_define_method(process, "_fork", around_fork, -1);
    rb_define_method(process, "daemon", around_daemon, -1);
    rb_define_method(process, "exit!", before_abrupt_exit, -1);
    rb_define_method(overrides_of(rb_mKernel), "exit!", before_abrupt_exit, -1);
    rb_define_private_method(rb_cObject, "exit!", before_abrupt_exit, -1);
    follow_jit("ZJIT", (const char *const[]){"print_stats", "print_stats_file", NULL});
    follow_jit("YJIT", (const char *const[]){"print_and_dump_stats", NULL});
    follow_exit();
}
