#include "recorder/vms/ruby/frames.h"

#include <fcntl.h>
#include <unistd.h>

#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/table.h"

#include <ruby/version.h>

/* The leading fields of Ruby 4.0's own structs; a frame is whole. */
struct iseq_body {
    int type;
    unsigned size;
    const VALUE *code;
};

struct iseq {
    VALUE header[2];
    const struct iseq_body *body;
};

struct frame {
    const VALUE *pc;
    const VALUE *sp;
    const struct iseq *iseq;
    VALUE self;
    const VALUE *environment; /* its first word is the frame's flags */
    const void *block_code;
    const void *jit_return;
};

struct context {
    const VALUE *stack;
    size_t stack_size;
    struct frame *frame; /* the innermost; frames grow down from the end of the stack */
};

struct thread {
    const void *list_links[2];
    VALUE self;
    const void *ractor;
    const void *vm;
    const void *native_thread;
    const struct context *context;
};

enum { C_FUNCTION_FRAME = 0x80 };

struct place {
    size_t index;
    const char *bytecode;
    int line;
};

static const struct thread *current_thread(void) {
    return RTYPEDDATA_GET_DATA(rb_thread_current());
}

static const struct frame *end_of_frames(const struct context *context) {
    return (const struct frame *)(context->stack + context->stack_size);
}

static bool holds(const struct iseq *iseq, const VALUE *word) {
    return iseq && word >= iseq->body->code && word < iseq->body->code + iseq->body->size;
}

/* The instruction that has this word as its opcode or as one of its operands. */
static struct place place_of(const struct iseq *iseq, const VALUE *word) {
    VALUE was_disabled = rb_gc_disable_no_rest();
    const VALUE *code = rb_iseq_original_iseq(iseq);
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    size_t wanted = (size_t)(word - iseq->body->code);
    size_t index = 0;
    while (index + rb_vm_insn_len_info[code[index]] <= wanted)
        index += rb_vm_insn_len_info[code[index]];
    return (struct place){index, rb_vm_insn_name_base + rb_vm_insn_name_offset[code[index]],
                          (int)rb_iseq_line_no(iseq, index)};
}

static char *copy_of(VALUE string) {
    return strndup(RSTRING_PTR(string), (size_t)RSTRING_LEN(string));
}

/* Code given to eval may start on a line below 1. */
static uint32_t known_line(long line) {
    return line > 0 ? (uint32_t)line : 0;
}

/* The id is the column, which tells apart the blocks of one line and survives compaction. */
static jitstat_method method_of(const struct iseq *iseq) {
    int column = 0;
    rb_iseq_code_location(iseq, NULL, &column, NULL, NULL);
    char *unit = copy_of(rb_iseq_path(iseq));
    char *name = copy_of(rb_iseq_label(iseq));
    jitstat_method method =
        jitstat_define_method(unit, column > 0 ? (uint64_t)column : 0, name,
                              known_line(RB_FIX2LONG(rb_iseq_first_lineno(iseq))));
    free(unit);
    free(name);
    return method;
}

static jitstat_site site_of(const struct iseq *iseq, const VALUE *word) {
    if (!holds(iseq, word))
        return (jitstat_site){0};
    struct place place = place_of(iseq, word);
    return jitstat_define_site(method_of(iseq), (uint32_t)place.index, place.bytecode,
                               known_line(place.line));
}

jitstat_site frames_site_at(const VALUE *pc) {
    return site_of(current_thread()->context->frame->iseq, pc);
}

void frames_save_pc(const VALUE *pc) {
    struct frame *frame = current_thread()->context->frame;
    if (holds(frame->iseq, pc))
        frame->pc = pc;
}

/* By pc. Code that a collection found dead gives its addresses to other code. */
static struct table call_sites;
static uint64_t markings_seen;

/* A caller's pc is just past its call. */
static jitstat_site call_site_of(const struct frame *frame) {
    jitstat_site *site = table_find(&call_sites, (uintptr_t)frame->pc);
    if (site)
        return *site;
    jitstat_site found = site_of(frame->iseq, frame->pc - 1);
    site = found.index ? table_add(&call_sites, (uintptr_t)frame->pc, sizeof *site) : NULL;
    if (site)
        *site = found;
    return found;
}

size_t frames_walk_callers(jitstat_site *callers, size_t capacity, void *unused) {
    (void)unused;
    if (markings_seen != collections_marked()) {
        markings_seen = collections_marked();
        table_clear(&call_sites);
    }
    const struct context *context = current_thread()->context;
    const struct frame *root = end_of_frames(context) - 1; /* a placeholder, which runs no code */
    size_t count = 0;
    for (const struct frame *frame = context->frame + 1; frame < root && count < capacity; frame++)
        if (frame->pc && !(frame->environment[0] & C_FUNCTION_FRAME))
            callers[count++] = call_site_of(frame);
    return count;
}

/* ---- The self-test -------------------------------------------------------------------------- */

static const char probe_source[] = "Jitstat\n  .probe";
static const struct place probe_call = {2, "opt_send_without_block", 2};
enum { PROBE_SIZE = 5 };

static const struct iseq *probe_iseq;
static int scratch_pipe[2];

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

static bool has_kind(const struct frame *frame, VALUE kind) {
    return is_readable(frame->environment, sizeof(VALUE)) &&
           (frame->environment[0] & C_FUNCTION_FRAME) == kind;
}

/* The innermost frame is this function's, and the next is the probe's. */
static VALUE probe(VALUE self) {
    const struct frame *frames = checked_frames();
    if (!frames || frames[0].self != self || frames[1].iseq != probe_iseq ||
        !has_kind(&frames[0], C_FUNCTION_FRAME) || !has_kind(&frames[1], 0) ||
        !is_readable(probe_iseq->body, sizeof *probe_iseq->body) ||
        probe_iseq->body->size != PROBE_SIZE || !holds(probe_iseq, frames[1].pc - 1))
        return Qfalse;
    struct place call = place_of(probe_iseq, frames[1].pc - 1);
    bool is_right = call.index == probe_call.index && call.line == probe_call.line &&
                    strcmp(call.bytecode, probe_call.bytecode) == 0;
    return is_right ? Qtrue : Qfalse;
}

static VALUE run_probe(VALUE module) {
    VALUE compiler = rb_path2class("RubyVM::InstructionSequence");
    VALUE name = rb_str_new_cstr("<jitstat>");
    VALUE options = rb_hash_new(); /* the program may have changed the defaults */
    rb_hash_aset(options, RB_ID2SYM(rb_intern("specialized_instruction")), Qtrue);
    rb_hash_aset(options, RB_ID2SYM(rb_intern("inline_const_cache")), Qtrue);
    VALUE code = rb_funcall(compiler, rb_intern("compile"), 5, rb_str_new_cstr(probe_source), name,
                            name, RB_INT2FIX(1), options);
    probe_iseq = rb_iseqw_to_iseq(code);
    rb_define_singleton_method(module, "probe", probe, 0);
    VALUE passed = rb_funcall(code, rb_intern("eval"), 0);
    rb_remove_method(rb_singleton_class(module), "probe");
    RB_GC_GUARD(code);
    return passed;
}

const char *frames_self_test(VALUE module) {
    if (ruby_api_version[0] != 4 || ruby_api_version[1] != 0)
        return "they need Ruby 4.0";
    if (pipe2(scratch_pipe, O_CLOEXEC) != 0)
        return "the self-test cannot open a pipe";
    VALUE was_disabled = rb_gc_disable(); /* so that the probe's code stays where it is */
    bool passed = RB_TEST(run_probe(module));
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    close(scratch_pipe[0]);
    close(scratch_pipe[1]);
    return passed ? NULL : "this Ruby's frames are not laid out as expected";
}
