/* The leading fields of private structs, which are the same from Ruby 3.3 to 4.0. Rely on them only
 * if self_test_fault is NULL. */
#ifndef RUBY_LAYOUT_H
#define RUBY_LAYOUT_H

#include <ruby.h>

/* An iseq is the bytecode of one method or block. Compaction can move it, but not its body. */
struct iseq_body {
    int type;
    unsigned size;
    const VALUE *code; /* each opcode is the address of the interpreter's code for it */
};

struct iseq {
    VALUE header[2];
    const struct iseq_body *body;
};

/* This one is whole. */
struct frame {
    const VALUE *pc; /* just past the running instruction; compiled code seldom updates it */
    const VALUE *sp;
    const struct iseq *iseq;
    VALUE self;
    const VALUE *environment; /* its first word is the frame's flags */
    const void *block_code;
    const void *jit_return; /* set if YJIT's code began the frame */
};

struct context {
    const VALUE *stack;
    size_t stack_size;
    struct frame *frame; /* the innermost; frames grow down from the end of the stack */
    const char *tag;     /* the innermost handler of exceptions, on the machine stack */
};

struct thread {
    const void *list_links[2];
    VALUE self;
    const void *ractor;
    const void *vm;
    const void *native_thread;
    const struct context *context;
};

struct method_entry {
    VALUE flags;
    VALUE defined_class;
    const void *definition;
    ID name;
    VALUE owner;
};

/* The operand of an instruction that calls a method. */
struct call_data {
    const void *info;
    const struct call_cache {
        VALUE flags;
        VALUE class; /* of the receiver; not a pointer if the cache is empty */
    } * cache;
};

enum {
    FRAME_ENDS_RUN = 0x20, /* C code began it, in a run of the interpreter of its own */
    FRAME_IS_NATIVE = 0x80,
    FRAME_KIND = 0x7fff0001,
    FRAME_OF_C_METHOD = 0x55550001,
    FRAME_THAT_RUNS_NOTHING = 0x79990001,
    METHOD_ENTRY_TYPE_MASK = RUBY_T_MASK | 0xf << RUBY_FL_USHIFT,
    METHOD_ENTRY_TYPE = RUBY_T_IMEMO | 6 << RUBY_FL_USHIFT
};

/* An ID is an operator's own number, or else a serial number above four bits of kind. */
enum { LAST_OPERATOR_ID = 0xff };

static inline const struct thread *current_thread(void) {
    return RTYPEDDATA_GET_DATA(rb_thread_current());
}

static inline const struct frame *end_of_frames(const struct context *context) {
    return (const struct frame *)(context->stack + context->stack_size);
}

/* The outermost frame is a placeholder, which runs no code. */
static inline const struct frame *root_frame(const struct context *context) {
    return end_of_frames(context) - 1;
}

static inline bool iseq_holds(const struct iseq *iseq, const VALUE *word) {
    return iseq && word >= iseq->body->code && word < iseq->body->code + iseq->body->size;
}

static inline bool frame_runs_bytecode(const struct frame *frame) {
    VALUE flags = frame->environment[0];
    return !(flags & FRAME_IS_NATIVE) && (flags & FRAME_KIND) != FRAME_THAT_RUNS_NOTHING &&
           frame->iseq;
}

/* NULL unless it is the frame of a method that is written in C. */
static inline const struct method_entry *frame_c_method(const struct frame *frame) {
    if ((frame->environment[0] & FRAME_KIND) != FRAME_OF_C_METHOD ||
        RB_SPECIAL_CONST_P(frame->environment[-2]))
        return NULL;
    const struct method_entry *entry = ((const void *const *)frame->environment)[-2];
    return (entry->flags & METHOD_ENTRY_TYPE_MASK) == METHOD_ENTRY_TYPE ? entry : NULL;
}

#endif
