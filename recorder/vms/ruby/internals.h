/* What libruby exports but its installed headers do not declare. */
#ifndef RUBY_INTERNALS_H
#define RUBY_INTERNALS_H

#include <ruby.h>

/* The bodies of the JITs' Ruby methods. Calling those methods would get them compiled and counted.
 * They ignore their first two arguments, and are NULL in a Ruby built without that JIT. */
__attribute__((weak)) VALUE rb_zjit_stats(void *context, VALUE self, VALUE key);
__attribute__((weak)) VALUE rb_yjit_get_stats(void *context, VALUE self, VALUE key);
__attribute__((weak)) VALUE rb_zjit_stats_enabled_p(void *context, VALUE self);
__attribute__((weak)) VALUE rb_yjit_stats_enabled_p(void *context, VALUE self);
__attribute__((weak)) VALUE rb_zjit_trace_exit_locations_enabled_p(void *context, VALUE self);
__attribute__((weak)) VALUE rb_yjit_trace_exit_locations_enabled_p(void *context, VALUE self);

/* The JITs' options. Each parser takes what follows "--yjit-" or "--zjit-". */
__attribute__((weak)) bool rb_yjit_parse_option(const char *option);
__attribute__((weak)) bool rb_zjit_parse_option(const char *option);
__attribute__((weak)) bool rb_yjit_option_disable(void);
__attribute__((weak)) bool rb_zjit_option_enable(void);
__attribute__((weak)) extern bool rb_yjit_enabled_p;
__attribute__((weak)) extern const void *rb_zjit_entry;

static inline bool is_yjit_on(void) {
    return &rb_yjit_enabled_p && rb_yjit_enabled_p;
}

static inline bool is_zjit_on(void) {
    return &rb_zjit_entry && rb_zjit_entry;
}

/* Adds 1 to one of YJIT's counters. It aborts on a name that is not a counter's. */
__attribute__((weak)) void rb_yjit_incr_counter(const char *name);

/* Runs `function` with every other Ractor stopped. NULL before Ruby 4.0. */
__attribute__((weak)) VALUE rb_vm_lock_with_barrier(VALUE (*function)(void *), void *argument);

/* rb_gc_disable without finishing the collection that is under way. */
VALUE rb_gc_disable_no_rest(void);
size_t rb_gc_obj_slot_size(VALUE object);

/* NULL in Ruby 3.3, which has only one collector. */
__attribute__((weak)) const char *rb_gc_active_gc_name(void);

struct iseq;
const struct iseq *rb_iseqw_to_iseq(VALUE wrapper);
VALUE rb_iseq_path(const struct iseq *iseq);
VALUE rb_iseq_label(const struct iseq *iseq);
VALUE rb_iseq_first_lineno(const struct iseq *iseq);
unsigned rb_iseq_line_no(const struct iseq *iseq, size_t index);
void rb_iseq_code_location(const struct iseq *iseq, int *first_line, int *first_column,
                           int *last_line, int *last_column);

/* The code with plain opcodes, free of tracing and profiling. The first call allocates. */
const VALUE *rb_iseq_original_iseq(const struct iseq *iseq);

/* By opcode: its length in words, and where its name starts in rb_vm_insn_name_base. */
extern const uint8_t rb_vm_insn_len_info[];
extern const unsigned short rb_vm_insn_name_offset[];
extern const char rb_vm_insn_name_base[];

/* The same for its operands, which are a letter each: C for call data, O for a jump's distance. */
extern const unsigned short rb_vm_insn_op_offset[];
extern const char rb_vm_insn_op_base[];

#endif
