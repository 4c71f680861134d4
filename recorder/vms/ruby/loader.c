/* jitstat.so, which jitstat.rb requires and which LD_PRELOAD may put into any program. It records
 * nothing until Ruby requires it, and only then opens the adapter and with it libjitstat. */
#include <dlfcn.h>
#include <ruby.h>
#include <stdio.h>

#include "recorder/vms/ruby/interpose.h"
#include "recorder/vms/ruby/jit_options.h"
#include "recorder/vms/ruby/version.h"

#pragma weak rb_eval_string
#pragma weak rb_string_value_cstr

static void *function_of(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        fprintf(stderr, "jitstat: %s; nothing is recorded\n", dlerror());
    return function;
}

EXPORTED void jitstat_ruby_open_adapter(void) {
    if (!version_adapter()) {
        version_warn();
        return;
    }
    adapter_entry *start = function_of(version_adapter(), "jitstat_ruby_start");
    if (!start)
        return;
    jit_options_finish(&hooks);
    start(&hooks);
}

/* This may be a copy of the library. The original has the adapter beside it, and holds the hooks.
 */
EXPORTED void Init_jitstat(void) {
    if (!version_is_supported()) {
        version_warn();
        return;
    }
    VALUE original = rb_eval_string("Thread.current[:jitstat_library]");
    void (*open_adapter)(void) = jitstat_ruby_open_adapter;
    if (!RB_NIL_P(original))
        open_adapter = function_of(rb_string_value_cstr(&original), "jitstat_ruby_open_adapter");
    if (open_adapter)
        open_adapter();
}
