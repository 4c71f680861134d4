/* jitstat.so, which Ruby requires and which LD_PRELOAD may put into any program. It does nothing
 * until Ruby requires it, and only then opens the adapter and with it libjitstat. */
#include "recorder/vms/ruby/loader.h"

#include <dlfcn.h>
#include <stdio.h>

#include <ruby/version.h>

/* Compiled code keeps the stack aligned for its own calls, but promises nothing at an exit. */
#ifdef __x86_64__
#define CALLED_BY_COMPILED_CODE __attribute__((force_align_arg_pointer))
#else
#define CALLED_BY_COMPILED_CODE
#endif

static struct exit_hook hook;

CALLED_BY_COMPILED_CODE static void record_exit(const uintptr_t *pc) {
    if (hook.handler) {
        hook.handler(__builtin_return_address(0), pc);
        return;
    }
    void (*original)(const uintptr_t *) = dlsym(RTLD_NEXT, "rb_zjit_record_exit_stack");
    original(pc);
}

EXPORTED void rb_zjit_record_exit_stack(const uintptr_t *pc) __attribute__((alias("record_exit")));

EXPORTED void rb_zjit_before_ractor_spawn(void) {
    if (!hook.has_seen_ractor)
        hook.has_seen_ractor = true;
    void (*original)(void) = dlsym(RTLD_NEXT, "rb_zjit_before_ractor_spawn");
    original();
}

static adapter_entry *open_adapter(void) {
    const int *version = dlsym(RTLD_DEFAULT, "ruby_api_version");
    if (version[0] != RUBY_API_VERSION_MAJOR || version[1] != RUBY_API_VERSION_MINOR) {
        fprintf(stderr, "jitstat: built for Ruby %d.%d, and this is %d.%d; nothing is recorded\n",
                RUBY_API_VERSION_MAJOR, RUBY_API_VERSION_MINOR, version[0], version[1]);
        return NULL;
    }
    void *adapter = dlopen("$ORIGIN/jitstat_adapter.so", RTLD_NOW | RTLD_LOCAL);
    adapter_entry *start = adapter ? dlsym(adapter, "jitstat_ruby_start") : NULL;
    if (!start)
        fprintf(stderr, "jitstat: %s; nothing is recorded\n", dlerror());
    return start;
}

/* A program that calls Jitstat must still run. */
static void define_idle_module(void) {
    uintptr_t (*evaluate)(const char *) = dlsym(RTLD_DEFAULT, "rb_eval_string");
    evaluate("module ::Jitstat; def self.mark(name) end; def self.phase(name) yield end end");
}

EXPORTED void Init_jitstat(void) {
    adapter_entry *start = open_adapter();
    hook.is_preloaded = dlsym(RTLD_DEFAULT, "rb_zjit_record_exit_stack") == (void *)record_exit;
    if (start)
        start(&hook);
    else
        define_idle_module();
}
