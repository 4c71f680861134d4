#include "recorder/vms/ruby/self_test.h"

#include <fcntl.h>
#include <unistd.h>

#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/layout.h"

static const char probe_source[] = "Jitstat\n  .probe";
static const char call_bytecode[] = "opt_send_without_block";
enum { PROBE_SIZE = 5, CALL_INDEX = 2, CALL_LINE = 2 };

static const struct iseq *probe_iseq;
static int scratch_pipe[2];
static const char *fault = "the self-test has not run";

/* The kernel refuses to copy from a bad address, where reading it would crash. */
static bool is_readable(const void *address, size_t size) {
    char copy[2 * sizeof(struct frame)];
    return write(scratch_pipe[1], address, size) == (ssize_t)size &&
           read(scratch_pipe[0], copy, size) == (ssize_t)size;
}

static const struct frame *checked_frames(void) {
    const struct thread *thread = current_thread();
    if (!is_readable(thread, sizeof *thread) || thread->self != rb_thread_current() ||
        !is_readable(thread->context, sizeof *thread->context))
        return NULL;
    const struct frame *frames = thread->context->frame;
    uintptr_t used = (uintptr_t)end_of_frames(thread->context) - (uintptr_t)frames;
    bool are_on_stack =
        used <= thread->context->stack_size * sizeof(VALUE) && used % sizeof *frames == 0;
    return are_on_stack && is_readable(frames, 2 * sizeof *frames) ? frames : NULL;
}

static bool is_frame_of_probe(const struct frame *frame, VALUE self) {
    const void *const *words = (const void *const *)frame->environment - 2;
    if (frame->self != self || !is_readable(words, 3 * sizeof *words) ||
        !is_readable(words[0], sizeof(struct method_entry)))
        return false;
    const struct method_entry *entry = frame_c_method(frame);
    return entry && !frame_runs_bytecode(frame) && entry->name == rb_intern("probe") &&
           entry->owner == rb_singleton_class(self);
}

static bool is_frame_of_source(const struct frame *frame) {
    if (frame->iseq != probe_iseq || !is_readable(frame->environment, sizeof(VALUE)) ||
        !frame_runs_bytecode(frame) || !(frame->environment[0] & FRAME_ENDS_RUN) ||
        !is_readable(probe_iseq->body, sizeof *probe_iseq->body) ||
        probe_iseq->body->size != PROBE_SIZE)
        return false;
    VALUE opcode = rb_iseq_original_iseq(probe_iseq)[CALL_INDEX];
    return frame->pc == probe_iseq->body->code + CALL_INDEX + rb_vm_insn_len_info[opcode] &&
           rb_iseq_line_no(probe_iseq, CALL_INDEX) == CALL_LINE &&
           strcmp(rb_vm_insn_name_base + rb_vm_insn_name_offset[opcode], call_bytecode) == 0;
}

static VALUE probe(VALUE self) {
    const struct frame *frames = checked_frames();
    return frames && is_frame_of_probe(&frames[0], self) && is_frame_of_source(&frames[1]) ? Qtrue
                                                                                           : Qfalse;
}

VALUE self_test_compile(const char *source) {
    VALUE compiler = rb_path2class("RubyVM::InstructionSequence");
    VALUE name = rb_str_new_cstr("<jitstat>");
    VALUE options = rb_hash_new(); /* the program may have changed the defaults */
    rb_hash_aset(options, RB_ID2SYM(rb_intern("specialized_instruction")), Qtrue);
    rb_hash_aset(options, RB_ID2SYM(rb_intern("inline_const_cache")), Qtrue);
    return rb_funcall(compiler, rb_intern("compile"), 5, rb_str_new_cstr(source), name, name,
                      RB_INT2FIX(1), options);
}

static bool run_probe(VALUE module) {
    VALUE code = self_test_compile(probe_source);
    probe_iseq = rb_iseqw_to_iseq(code);
    rb_define_singleton_method(module, "probe", probe, 0);
    VALUE passed = rb_funcall(code, rb_intern("eval"), 0);
    rb_remove_method(rb_singleton_class(module), "probe");
    RB_GC_GUARD(code);
    return RB_TEST(passed);
}

static const char *find_fault(VALUE module) {
    if (!collections_are_followed())
        return "this Ruby does not use its default collector";
    if (pipe2(scratch_pipe, O_CLOEXEC) != 0)
        return "the self-test cannot open a pipe";
    VALUE was_disabled = rb_gc_disable(); /* so that the probe's code stays where it is */
    bool passed = run_probe(module);
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    close(scratch_pipe[0]);
    close(scratch_pipe[1]);
    return passed ? NULL : "this Ruby's frames are not laid out as expected";
}

void self_test_run(VALUE module) {
    fault = find_fault(module);
}

const char *self_test_fault(void) {
    return fault;
}
