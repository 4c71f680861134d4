#include "recorder/vms/ruby/overrides.h"

VALUE overrides_of(VALUE module) {
    VALUE overrides = rb_module_new();
    rb_prepend_module(rb_singleton_class(module), overrides);
    return overrides;
}

void overrides_wrap_global(const char *name, override *wrapper) {
    rb_define_method(overrides_of(rb_mKernel), name, wrapper, -1);
    rb_define_private_method(rb_cObject, name, wrapper, -1);
}

VALUE overrides_call_original(int count, const VALUE *arguments) {
    return rb_call_super_kw(count, arguments, RB_PASS_CALLED_KEYWORDS);
}

VALUE overrides_jit_module(const char *name) {
    VALUE vm = rb_path2class("RubyVM");
    return rb_const_defined_at(vm, rb_intern(name)) ? rb_const_get_at(vm, rb_intern(name)) : Qnil;
}
