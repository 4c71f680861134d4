/* An object is a slot in Ruby's heap, which Ruby announces. What does not fit in the slot, such as
 * a long string's bytes, comes from malloc unannounced, so libruby's calls of that are redirected.
 */
#include "recorder/vms/ruby/allocations.h"

#include <malloc.h>
#include <stdatomic.h>

#include "recorder/vms/common/imports.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/methods.h"
#include "recorder/vms/ruby/overrides.h"
#include "recorder/vms/ruby/stacks.h"
#include "recorder/vms/ruby/threads.h"

#include <ruby/debug.h>

static atomic_bool is_on;

/* The objects that Ruby makes for itself, such as bytecode and caches, have no class. */
static const char *type_of(VALUE object) {
    VALUE class = RB_BUILTIN_TYPE(object) == RUBY_T_IMEMO ? 0 : RBASIC_CLASS(object);
    if (!class)
        return "(internal)";
    const char *name = methods_name_of_module(rb_class_real(class));
    return name ? name : "(anonymous class)";
}

/* The context is the new object, or NULL for a buffer. The collector's own buffers are no line's.
 */
static jitstat_sample_result describe(jitstat_sample *sample) {
    if (!sample->context && collections_are_on_this_thread())
        return JITSTAT_SAMPLE_DROPPED;
    if (!collections_hold_still())
        return JITSTAT_SAMPLE_LOST;
    const struct context *context = threads_own_context();
    if (context)
        stacks_push_from(sample, context, context->frame, false);
    sample->detail = sample->context ? type_of((VALUE)sample->context) : "(buffer)";
    collections_release();
    return JITSTAT_SAMPLE_TAKEN;
}

static void *address_of(rb_trace_arg_t *event) {
    return (void *)rb_tracearg_object(event); /* NOLINT(performance-no-int-to-ptr): a VALUE */
}

static void on_new_object(VALUE unused, rb_trace_arg_t *event) {
    (void)unused;
    void *object = address_of(event);
    jitstat_allocated(object, rb_gc_obj_slot_size((VALUE)object), describe, object);
}

static void on_dead_object(VALUE unused, rb_trace_arg_t *event) {
    (void)unused;
    jitstat_freed(address_of(event));
}

static void *reported(void *buffer, size_t size) {
    if (buffer && is_on)
        jitstat_allocated(buffer, size, describe, NULL);
    return buffer;
}

static void *our_malloc(size_t size) {
    return reported(malloc(size), size);
}

static void *our_calloc(size_t count, size_t size) {
    return reported(calloc(count, size), count * size);
}

/* Array.new, for one, resizes its buffer to the size that it has. That allocates nothing. */
static void *our_realloc(void *buffer, size_t size) {
    enum { PAGE_BYTES = 4096 };
    size_t room = buffer ? malloc_usable_size(buffer) : 0;
    if (size > 0 && size <= room && room - size < PAGE_BYTES && room - size < room / 4)
        return buffer;
    jitstat_freed(buffer);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a size of 0 is the caller's */
    return reported(realloc(buffer, size), size);
}

static void our_free(void *buffer) {
    jitstat_freed(buffer);
    free(buffer);
}

/* Ruby can crash if it announces objects while a second Ractor runs (its bugs 18464 and 19112). */
static VALUE before_ractor(int count, VALUE *arguments, VALUE self) {
    (void)self;
    if (is_on)
        jitstat_notice("Allocations were recorded only until the first Ractor started.");
    allocations_stop();
    return overrides_call_original(count, arguments);
}

static void prepare(void) {
    static const struct import imports[] = {{"malloc", (any_function *)our_malloc},
                                            {"calloc", (any_function *)our_calloc},
                                            {"realloc", (any_function *)our_realloc},
                                            {"free", (any_function *)our_free}};
    if (!imports_redirect(rb_vm_insn_name_base, imports, sizeof imports / sizeof *imports))
        jitstat_notice("Allocations leave out the buffers of long strings, arrays and hashes.");
    rb_define_method(overrides_of(rb_path2class("Ractor")), "new", before_ractor, -1);
}

#define AS_HOOK(function) ((rb_event_hook_func_t)(any_function *)(function))

void allocations_start(void) {
    static bool is_prepared;
    if (rb_funcall(rb_path2class("Ractor"), rb_intern("count"), 0) != RB_INT2FIX(1)) {
        jitstat_notice("Allocations are not recorded beside a second Ractor.");
        return;
    }
    if (!is_prepared)
        prepare();
    is_on = is_prepared = true;
    rb_event_hook_flag_t flags = RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG;
    rb_add_event_hook2(AS_HOOK(on_new_object), RUBY_INTERNAL_EVENT_NEWOBJ, Qnil, flags);
    rb_add_event_hook2(AS_HOOK(on_dead_object), RUBY_INTERNAL_EVENT_FREEOBJ, Qnil, flags);
}

void allocations_stop(void) {
    if (!atomic_exchange(&is_on, false))
        return;
    rb_remove_event_hook(AS_HOOK(on_new_object));
    rb_remove_event_hook(AS_HOOK(on_dead_object));
}
