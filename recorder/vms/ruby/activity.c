/* The interpreter and compiled code call the same functions for their harder work. So this walks up
 * the machine stack until it meets one of the two. */
#include "recorder/vms/ruby/activity.h"

#include <link.h>

#include "recorder/vms/ruby/unwind.h"

enum { MOST_LIBRARIES = 128, MOST_STEPS = 64, LARGEST_STACK = 1 << 20 };

static struct range { uintptr_t start, size; } libraries[MOST_LIBRARIES], ruby;
static size_t library_count;
static const char *interpreter_start;

static bool is_in(struct range range, const void *address) {
    return (uintptr_t)address - range.start < range.size;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; i < library->dlpi_phnum && library_count < MOST_LIBRARIES; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        struct range range = {library->dlpi_addr + segment->p_vaddr, segment->p_memsz};
        libraries[library_count++] = range;
        ruby = is_in(range, interpreter_start) ? range : ruby;
    }
    return 0;
}

void activity_prepare(const void *interpreter) {
    interpreter_start = unwind_function_at(interpreter).start;
    dl_iterate_phdr(note_library, NULL);
}

/* Assembly code has no unwind table either, but it lies in a library. */
static bool is_generated(const void *pc) {
    for (size_t i = 0; i < library_count; i++)
        if (is_in(libraries[i], pc))
            return false;
    return true;
}

/* Whenever C calls bytecode, Ruby puts a tag for exceptions on the machine stack. The innermost tag
 * thus bounds the walk. The JITs' compilers are the only part of Ruby that is written in Rust. */
enum activity activity_of(const void *ucontext, const struct context *context) {
    struct machine_frame frame = unwind_begin(ucontext);
    bool has_bound = (uintptr_t)context->tag - (uintptr_t)frame.stack_pointer < LARGEST_STACK;
    for (int steps = 0; frame.pc && steps < MOST_STEPS; steps++) {
        struct machine_function function = unwind_function_at(frame.pc);
        if (!function.start && is_generated(frame.pc))
            return steps == 0 ? RUNNING_COMPILED_CODE : HELPING_COMPILED_CODE;
        if (function.start && function.start == interpreter_start)
            return INTERPRETING;
        if (function.has_cleanups && is_in(ruby, frame.pc))
            return COMPILING;
        enum unwind_result result =
            has_bound ? unwind_step(&frame, function, context->tag) : UNWIND_FAILED;
        if (result != UNWOUND)
            return result == REACHED_LIMIT ? ENTERING_FROM_C : UNKNOWN_ACTIVITY;
    }
    return UNKNOWN_ACTIVITY;
}
