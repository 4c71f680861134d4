/* jitstat.so, which jitstat.rb requires and which LD_PRELOAD may put into any program. It records
 * nothing until Ruby requires it, and only then opens the adapter and with it libjitstat. */
#include <dlfcn.h>
#include <ruby.h>
#include <stdio.h>

#include "recorder/vms/ruby/interpose.h"
#include "recorder/vms/ruby/jit_options.h"

#include <ruby/version.h>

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
    adapter_entry *start = function_of("$ORIGIN/jitstat_adapter.so", "jitstat_ruby_start");
    if (!start)
        return;
    jit_options_finish(&hooks);
    start(&hooks);
}

/* This may be a copy of the library. The original has the adapter beside it, and holds the hooks.
 */
EXPORTED void Init_jitstat(void) {
    if (!jit_options_suit_this_ruby()) {
        const int *version = dlsym(RTLD_DEFAULT, "ruby_api_version");
        fprintf(stderr, "jitstat: built for Ruby %d.%d, and this is %d.%d; nothing is recorded\n",
                RUBY_API_VERSION_MAJOR, RUBY_API_VERSION_MINOR, version[0], version[1]);
        return;
    }
    VALUE original = rb_eval_string("Thread.current[:jitstat_library]");
    void (*open_adapter)(void) = jitstat_ruby_open_adapter;
    if (!RB_NIL_P(original))
        open_adapter = function_of(rb_string_value_cstr(&original), "jitstat_ruby_open_adapter");
    if (open_adapter)
        open_adapter();
}
