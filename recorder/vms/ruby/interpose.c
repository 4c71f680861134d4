/* LD_PRELOAD reaches every Ruby that a command starts, of any version. So each function here does
 * just what Ruby's own does, until an adapter that suits this Ruby has set its hook. */
#include "recorder/vms/ruby/interpose.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "recorder/vms/ruby/jit_options.h"

struct hooks hooks;

static int take_path_if_ruby(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    *(const char **)path = library->dlpi_name;
    return strstr(library->dlpi_name, "/libruby") != NULL;
}

/* A host that embeds Ruby may have opened libruby privately, where RTLD_NEXT does not look. */
static void *find_original(const char *name) {
    void *function = dlsym(RTLD_NEXT, name);
    const char *path = NULL;
    if (!function && dl_iterate_phdr(take_path_if_ruby, (void *)&path))
        function = dlsym(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), name);
    return function;
}

/* Compiled code keeps the stack aligned for its own calls, but promises nothing at an exit. */
#ifdef __x86_64__
#define REALIGNED __attribute__((force_align_arg_pointer))
#else
#define REALIGNED
#endif

/* Three words pass on the arguments of any of these functions, whatever they are in this version
 * of Ruby. */
typedef void *ruby_function(void *first, void *second, void *third);

static ruby_function *original_named(const char *name, ruby_function *_Atomic *memo) {
    if (!*memo)
        *memo = find_original(name);
    return *memo;
}

/* In the body that follows, ORIGINAL(name) calls Ruby's own function. */
#define INTERPOSE(name)                                                                            \
    static ruby_function *_Atomic memo_##name;                                                     \
    EXPORTED REALIGNED void *name(void *first, void *second, void *third)

#define ORIGINAL(name) original_named(#name, &memo_##name)(first, second, third)

/* A C bool is the low byte of its word. */
static bool as_bool(const void *word) {
    return (uint8_t)(uintptr_t)word;
}

INTERPOSE(rb_yjit_init) {
    hooks.is_preloaded = true;
    jit_options_before_yjit(&hooks, as_bool(first));
    return ORIGINAL(rb_yjit_init);
}

INTERPOSE(rb_zjit_init) {
    hooks.is_preloaded = true;
    jit_options_before_zjit(&hooks, as_bool(first));
    return ORIGINAL(rb_zjit_init);
}

INTERPOSE(rb_zjit_before_ractor_spawn) {
    if (!hooks.has_seen_ractor)
        hooks.has_seen_ractor = true;
    return ORIGINAL(rb_zjit_before_ractor_spawn);
}

INTERPOSE(rb_yjit_before_ractor_spawn) {
    if (!hooks.has_seen_ractor)
        hooks.has_seen_ractor = true;
    return ORIGINAL(rb_yjit_before_ractor_spawn);
}

/* Where the tracing is on for jitstat's sake, Ruby's own, which is slow, does not run. */
INTERPOSE(rb_zjit_record_exit_stack) {
    if (!hooks.traces_zjit_exits)
        return ORIGINAL(rb_zjit_record_exit_stack);
    if (hooks.zjit_exit)
        hooks.zjit_exit(__builtin_return_address(0), first);
    return NULL;
}

INTERPOSE(rb_yjit_record_exit_stack) {
    if (!hooks.traces_yjit_sends)
        return ORIGINAL(rb_yjit_record_exit_stack);
    if (hooks.yjit_fallback)
        hooks.yjit_fallback(__builtin_return_address(0), first);
    return NULL;
}

/* Ruby asks this before it dumps what it traced to a file. NULL is its false. */
INTERPOSE(rb_yjit_trace_exit_locations_enabled_p) {
    return hooks.traces_yjit_sends ? NULL : ORIGINAL(rb_yjit_trace_exit_locations_enabled_p);
}

INTERPOSE(rb_yjit_count_side_exit_op) {
    void *result = ORIGINAL(rb_yjit_count_side_exit_op);
    if (hooks.yjit_exit)
        hooks.yjit_exit(first);
    return result;
}

/* `third` asks for a way back into the method after an exception. */
INTERPOSE(rb_yjit_iseq_gen_entry_point) {
    void *entry = ORIGINAL(rb_yjit_iseq_gen_entry_point);
    if (!entry && !as_bool(third) && hooks.yjit_refused)
        hooks.yjit_refused(first);
    if (entry && !as_bool(third) && hooks.compiled)
        hooks.compiled(first);
    return entry;
}

/* ZJIT always refuses the way back into a method after an exception, which `second` asks for. */
INTERPOSE(rb_zjit_iseq_gen_entry_point) {
    void *entry = ORIGINAL(rb_zjit_iseq_gen_entry_point);
    if (!entry && !as_bool(second) && hooks.zjit_refused)
        hooks.zjit_refused(first);
    if (entry && hooks.compiled)
        hooks.compiled(first);
    return entry;
}

/* A Ruby with both JITs calls both of these, whichever is on. */
INTERPOSE(rb_yjit_iseq_free) {
    if (hooks.iseq_dying)
        hooks.iseq_dying(first);
    return ORIGINAL(rb_yjit_iseq_free);
}

INTERPOSE(rb_zjit_iseq_free) {
    if (hooks.iseq_dying)
        hooks.iseq_dying(first);
    return ORIGINAL(rb_zjit_iseq_free);
}

#define INTERPOSE_INVALIDATION(name)                                                               \
    INTERPOSE(name) {                                                                              \
        void *result = ORIGINAL(name);                                                             \
        if (hooks.yjit_assumption_broken)                                                          \
            hooks.yjit_assumption_broken();                                                        \
        return result;                                                                             \
    }

INTERPOSE_INVALIDATION(rb_yjit_bop_redefined)
INTERPOSE_INVALIDATION(rb_yjit_cme_invalidate)
INTERPOSE_INVALIDATION(rb_yjit_constant_ic_update)
INTERPOSE_INVALIDATION(rb_yjit_constant_state_changed)
INTERPOSE_INVALIDATION(rb_yjit_invalidate_ep_is_bp)
INTERPOSE_INVALIDATION(rb_yjit_invalidate_no_singleton_class)
INTERPOSE_INVALIDATION(rb_yjit_tracing_invalidate_all)
