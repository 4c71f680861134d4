#include "recorder/vms/ruby/lifecycle.h"

#include <ruby.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/overrides.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/recording.h"
#include "recorder/vms/ruby/spawns.h"
#include "recorder/vms/ruby/stats.h"

/* After an uncaught signal Ruby goes on to kill itself with it, so there may be no exit(). */
static void finish(void) {
    recording_end();
    jitstat_finish();
}

static VALUE finalize(RB_BLOCK_CALL_FUNC_ARGLIST(object_id, data)) {
    (void)object_id, (void)data, (void)argc, (void)argv, (void)blockarg;
    finish();
    return Qnil;
}

static void start_child(void) {
    collections_disown_cycle();
    if (polling_is_on())
        stats_skip();
}

/* The functions below override methods of Ruby. */

static VALUE around_fork(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE child = overrides_call_original(count, arguments);
    if (child == RB_INT2FIX(0))
        start_child();
    return child;
}

struct call {
    int count;
    const VALUE *arguments;
};

static VALUE make_call(VALUE address) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): rb_ensure passes one VALUE */
    const struct call *call = (const struct call *)address;
    return overrides_call_original(call->count, call->arguments);
}

static VALUE go_on(VALUE process) {
    if (getpid() == RB_NUM2INT(process))
        jitstat_exec_failed();
    else
        start_child();
    return Qnil;
}

/* The process ends without notice inside exec, exit! and Process.daemon, unless they fail. */
static VALUE around_end(int count, VALUE *arguments, VALUE self) {
    (void)self;
    recording_settle();
    jitstat_before_exec();
    return rb_ensure(make_call, (VALUE)(&(struct call){count, arguments}), go_on,
                     RB_INT2NUM(getpid()));
}

static VALUE around_exec(int count, VALUE *arguments, VALUE self) {
    spawns_check(count, arguments);
    return around_end(count, arguments, self);
}

/* With "-" and a block, IO.popen forks, and the child ends without notice after the block. */
static VALUE run_popen_block(RB_BLOCK_CALL_FUNC_ARGLIST(pipe, block)) {
    (void)blockarg;
    VALUE result = rb_proc_call_with_block(block, argc, argv, Qnil);
    if (RB_NIL_P(pipe))
        finish();
    return result;
}

static VALUE original_popen;

static VALUE around_popen(int count, VALUE *arguments, VALUE self) {
    bool forks = false;
    for (int i = 0; i < count && i < 2; i++) /* an environment may come first */
        forks |= RB_TEST(rb_str_equal(rb_str_new_cstr("-"), arguments[i]));
    if (!forks || !rb_block_given_p())
        return overrides_call_original(count, arguments);
    return rb_block_call_kw(rb_funcall(original_popen, rb_intern("bind"), 1, self),
                            rb_intern("call"), count, arguments, run_popen_block, rb_block_proc(),
                            RB_PASS_CALLED_KEYWORDS);
}

/* The trace then agrees with Ruby's report, and leaves out the work of printing it. */
static VALUE before_report(int count, VALUE *arguments, VALUE self) {
    (void)self;
    recording_end();
    return overrides_call_original(count, arguments);
}

static VALUE around_reset(int count, VALUE *arguments, VALUE self) {
    (void)self;
    polling_serve();
    VALUE result = overrides_call_original(count, arguments);
    if (polling_is_on())
        stats_skip();
    return result;
}

/* YJIT's counters must be found before its code first runs. */
static VALUE after_enabling(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE result = overrides_call_original(count, arguments);
    polling_serve();
    return result;
}

static void follow_jit(const char *name, const char *const *reports) {
    if (RB_NIL_P(overrides_jit_module(name)))
        return;
    VALUE overrides = overrides_of(overrides_jit_module(name));
    rb_define_method(overrides, "reset_stats!", around_reset, -1);
    rb_define_method(overrides, "enable", after_enabling, -1);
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
    rb_define_method(process, "daemon", around_end, -1);
    rb_define_method(process, "exec", around_exec, -1);
    rb_define_method(process, "exit!", around_end, -1);
    overrides_wrap_global("exec", around_exec);
    overrides_wrap_global("exit!", around_end);
    rb_global_variable(&original_popen);
    original_popen =
        rb_funcall(rb_obj_method(rb_cIO, RB_ID2SYM(rb_intern("popen"))), rb_intern("unbind"), 0);
    rb_define_method(overrides_of(rb_cIO), "popen", around_popen, -1);
    follow_jit("ZJIT", (const char *const[]){"print_stats", "print_stats_file", NULL});
    follow_jit("YJIT", (const char *const[]){"print_and_dump_stats", NULL});
    follow_exit();
}
