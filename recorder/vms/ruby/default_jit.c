#include "recorder/vms/ruby/default_jit.h"

#include "recorder/vms/ruby/overrides.h"

static VALUE before_enabling_yjit(int count, VALUE *arguments, VALUE self) {
    (void)self;
    fputs("jitstat: RubyVM::YJIT.enable fails, because jitview --record turned ZJIT on; to record "
          "YJIT, set RUBY_YJIT_ENABLE=1 or use --profile\n",
          stderr);
    return overrides_call_original(count, arguments);
}

void default_jit_enable(void) {
    VALUE zjit = overrides_jit_module("ZJIT"), yjit = overrides_jit_module("YJIT");
    if (!RB_TEST(rb_funcall(RB_NIL_P(zjit) ? yjit : zjit, rb_intern("enable"), 0)))
        return; /* it was on already */
    if (!RB_NIL_P(zjit) && !RB_NIL_P(yjit))
        rb_define_method(overrides_of(yjit), "enable", before_enabling_yjit, -1);
}
