/* The interpreter and compiled code call the same functions for their harder work. So this walks up
 * the machine stack until it meets one of the two. */
#include "recorder/vms/ruby/activity.h"

#include "jitstat.h"
#include "recorder/vms/common/unwind.h"
#include "recorder/vms/ruby/internals.h"

enum { MOST_STEPS = 64, LARGEST_STACK = 1 << 20 };

static struct machine_function interpreter;
static const struct module *adapter, *recorder;

void activity_prepare(const void *address) {
    modules_update();
    interpreter = unwind_function_at(address);
    adapter = modules_find((const void *)activity_prepare);
    recorder = modules_find((const void *)jitstat_now);
}

bool activity_is_ours(const void *ucontext) {
    const struct module *module = modules_find(unwind_begin(ucontext).pc);
    return module && (module == adapter || module == recorder);
}

/* Whenever C calls bytecode, Ruby puts a tag for exceptions on the machine stack. The innermost tag
 * thus bounds the walk. The JITs' compilers are the only part of Ruby that is written in Rust. */
enum activity activity_of(const void *ucontext, const struct context *context) {
    struct machine_frame frame = unwind_begin(ucontext);
    bool has_bound = (uintptr_t)context->tag - (uintptr_t)frame.stack_pointer < LARGEST_STACK;
    for (int steps = 0; frame.pc && steps < MOST_STEPS; steps++) {
        struct machine_function function = unwind_function_at(frame.pc);
        if (!function.module && (is_yjit_on() || is_zjit_on()))
            return steps == 0 ? RUNNING_COMPILED_CODE : HELPING_COMPILED_CODE;
        if (function.start && function.start == interpreter.start)
            return INTERPRETING;
        if (function.has_cleanups && function.module == interpreter.module)
            return COMPILING;
        enum unwind_result result =
            has_bound ? unwind_step(&frame, function, context->tag) : UNWIND_FAILED;
        if (result != UNWOUND)
            return result == REACHED_LIMIT ? ENTERING_FROM_C : UNKNOWN_ACTIVITY;
    }
    return UNKNOWN_ACTIVITY;
}
