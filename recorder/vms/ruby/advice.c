/* A cost is what one occurrence adds to a small method, in nanoseconds, and a saving is the share
 * of the sampled time that the cure takes away. A row has these only if the benchmark of
 * tests/vms/ruby/idioms.rb bears them out within a factor of two. Other rows give the time at
 * stake.
 */
#include "recorder/vms/ruby/advice.h"

#include <stdio.h>

#include "recorder/vms/common/causes.h"

enum {
    ON_EXIT = 1 << EXIT,
    ON_FALLBACK = 1 << FALLBACK,
    ON_INVALIDATION = 1 << INVALIDATION,
    ON_REFUSAL = 1 << REFUSAL,
    ON_STATISTIC = 1 << STATISTIC,
    ON_SAMPLE = 1 << TIME_IN_HELPER | 1 << TIME_IN_INTERPRETER | 1 << TIME_IN_CALLEE,
    /* Where YJIT's reasons have no site, they are counters. */
    ON_EXITS = ON_EXIT | ON_STATISTIC,
    ON_FALLBACKS = ON_FALLBACK | ON_STATISTIC,
    ON_INVALIDATIONS = ON_INVALIDATION | ON_STATISTIC
};

#define LEAVES ", so the rest of the method runs in the interpreter."
#define FEWER_CLASSES                                                                              \
    "Use one class, and keep what differs as data. Under YJIT, sorting the objects by class also " \
    "helps."
#define SAME_ORDER "Set every instance variable in `initialize`, always in the same order."
#define SMALL_INTEGERS                                                                             \
    "Keep the result within 62 bits, by masking the operands first, or use Float."
#define ONCE "Do it once, before the hot code runs."

/* The first row that matches applies. */
static const struct cause_row rows[] = {
    CAUSE("*interrupt*", "Ruby had a signal, a timer or another thread to attend to.", NULL,
          .traits = ON_EXITS),

    /* Calls */
    CAUSE("@(send|invokesuper)_megamorphic",
          "This call sees more classes, or `send` more names, than the five that YJIT compiles, so "
          "it looks its method up as it runs.",
          FEWER_CLASSES, .traits = ON_FALLBACKS, .info.ns_per_hit = 60),
    CAUSE(
        "send_fallback_send_*@(poly|mega)morphic",
        "Calls see several classes, or objects with different instance variables. ZJIT compiles a "
        "call for only one kind, so they look their method up as they run.",
        FEWER_CLASSES, .traits = ON_STATISTIC, .info.ns_per_hit = 35),
    CAUSE("call on many classes",
          "This call sees more classes than the JIT compiles (five for YJIT, one for ZJIT), so it "
          "looks its method up as it runs.",
          FEWER_CLASSES, .traits = ON_SAMPLE, .info.saving = 90),
    CAUSE(
        "call on singleton classes",
        "Each receiver has a singleton class, as an OpenStruct has, so no two share compiled code.",
        "Use a Struct or Data for an OpenStruct, and a subclass in place of `extend` or `def "
        "object.name`.",
        .traits = ON_SAMPLE),
    CAUSE("send_@(cme_not_found|missing_method)",
          "The call ends in `method_missing`, which is not compiled.",
          "Define the method, as with `define_method` when it is first missed.",
          .traits = ON_FALLBACKS, .info.ns_per_hit = 150),
    CAUSE("unspecialized_send*_def_type_@(null|missing)",
          "Calls end in `method_missing`, which is not compiled.",
          "Define those methods, as with `define_method` when they are first missed.",
          .traits = ON_STATISTIC, .info.ns_per_hit = 120),
    CAUSE("@(send|invokesuper)_singleton_class",
          "The receivers have singleton classes, so no two share compiled code.",
          "Use a subclass in place of `extend` or `def object.name` on each object.",
          .traits = ON_FALLBACKS),
    CAUSE(
        "invokeblock_@(proc|symbol)",
        "YJIT does not compile a `yield` to a Proc object or a Symbol.",
        "Pass a literal block, as in `{ |item| item.name }`, in place of `&:name` or `&callback`.",
        .traits = ON_FALLBACKS, .info.ns_per_hit = 30),
    CAUSE("@(send|invokesuper|invokeblock)_*@(splat|kw|forwarding|has_rest|has_post)*",
          "YJIT does not compile a call with this mix of `*`, `**`, `...` and keywords.",
          "Pass the arguments one by one, to parameters with names.", .traits = ON_FALLBACKS),
    CAUSE("complex_arg_pass_param_@(rest|kwrest|post|kw_opt|forwardable)",
          "ZJIT does not compile a call of a method that takes `*`, `**`, `...` or optional "
          "keywords.",
          "Give the hot methods plain parameters.", .traits = ON_STATISTIC, .info.ns_per_hit = 100),
    CAUSE("num_throw",
          "A `return` or `break` inside a block unwinds the stack as an exception does.",
          "In hot code, use a `while` loop, or a C method such as `find_index` or `any?`.",
          .traits = ON_STATISTIC, .info.ns_per_hit = 60),

    /* Instance variables */
    CAUSE(
        "@(guard_shape_failure|exit at ?etinstancevariable)",
        "Objects arrive here with other instance variables, or in another order, than when it was "
        "compiled" LEAVES,
        SAME_ORDER, .traits = ON_EXIT, .info.ns_per_hit = 30, .info.saving = 70),
    CAUSE("@(num_?etivar_megamorphic|?etivar_fallback_@(not_monomorphic|too_complex))",
          "Objects have their instance variables in many orders, so each access searches for its "
          "own.",
          SAME_ORDER, .traits = ON_STATISTIC),
    CAUSE(
        "search for an instance variable",
        "Objects arrive here with their instance variables in many orders, so each access searches "
        "for its own.",
        SAME_ORDER, .traits = ON_SAMPLE, .info.saving = 90),

    /* Values that were not expected */
    CAUSE("@(opt|fixnum|lshift|box)_?(*_)overflow",
          "The result is too large for a small Integer" LEAVES, SMALL_INTEGERS, .traits = ON_EXITS,
          .info.ns_per_hit = 90, .info.saving = 80),
    CAUSE("integer overflow",
          "Numbers here have grown just past a small Integer, so each operation calls C and "
          "allocates its result.",
          SMALL_INTEGERS, .traits = ON_SAMPLE, .info.saving = 90),
    CAUSE("exit at opt_@(plus|minus|mult|ltlt|succ)",
          "The result is too large for a small Integer, or an operand has changed its class" LEAVES,
          "Keep the result within 62 bits, by masking the operands first, and each operand to one "
          "class.",
          .traits = ON_EXIT, .info.saving = 80),
    CAUSE(
        "@(guard_type*_failure|guard_send_@(not_*|klass_megamorphic|*_class_mismatch)|*_not_fixnum|"
        "opt_a@(ref|set)_not_*|expandarray_*|exit at @(send|opt_*))",
        "A value here has another class than when it was compiled" LEAVES,
        "Keep this place to one class: convert the value earlier, or give each class its own "
        "method.",
        .traits = ON_EXITS, .info.ns_per_hit = 30, .info.saving = 70),
    CAUSE("@(getbyte_idx_*|guard_@(less|greater_eq)_failure)",
          "The index is negative or past the end" LEAVES, "Check the index against the size first.",
          .traits = ON_EXITS, .info.ns_per_hit = 25),
    CAUSE("@(guard_send_splatarray_length_not_equal|unhandled_@(splat|kwarg))",
          "The JIT did not compile this use of `*` or of keywords" LEAVES,
          "Pass the arguments one by one.", .traits = ON_EXITS),
    CAUSE("unhandled_@(newarray|duparray)_send*",
          "ZJIT does not compile this method of a literal array" LEAVES,
          "Write it out, as with `a < b ? a : b` for `[a, b].min`.", .traits = ON_EXIT),
    CAUSE("@(unhandled_hir_insn|exit at throw)",
          "ZJIT cannot compile this, most often a `return` or `break` inside a block" LEAVES,
          "In hot code, use a `while` loop, or a C method such as `find_index` or `any?`.",
          .traits = ON_EXIT),
    CAUSE("@(unhandled_yarv_insn|not_compiled)", "The JIT has no code for this bytecode" LEAVES,
          "Move the statement to a method of its own, or out of the hot code.", .traits = ON_EXIT),

    /* Changes that throw compiled code away */
    CAUSE("patchpoint_@(method|bop)_redefined",
          "A method that this calls was redefined after it was compiled" LEAVES,
          "Define and patch methods before the hot code runs.", .traits = ON_EXIT,
          .info.ns_per_hit = 40),
    CAUSE("patchpoint_stable_constant_names",
          "A constant of this name was set after it was compiled" LEAVES,
          "Set constants before the hot code runs, and keep what changes in a variable.",
          .traits = ON_EXIT),
    CAUSE("patchpoint_no_singleton_class",
          "An object of this class was given a singleton class after it was compiled" LEAVES,
          "Use a subclass in place of `extend` or `def object.name`.", .traits = ON_EXIT),
    CAUSE("patchpoint_no_tracepoint", "A TracePoint was enabled after it was compiled" LEAVES,
          "Remove the TracePoint, debugger or coverage tool, or give it a `target:`.",
          .traits = ON_EXIT),
    CAUSE("patchpoint_no_ep_escape",
          "A Proc or `binding` captured this method's variables after it was compiled" LEAVES,
          "Make the Proc or the binding in a method of its own.", .traits = ON_EXIT),
    CAUSE("invalidate_@(method_lookup|bop_redefined)",
          "Defining or removing a method threw away the compiled code that calls it.", ONCE,
          .traits = ON_INVALIDATIONS, .info.ns_per_hit = 70000),
    CAUSE("invalidate_constant_state_bump",
          "Setting a constant threw away the compiled code that reads one of that name.",
          "Set it once, and keep what changes in a variable.", .traits = ON_INVALIDATIONS,
          .info.ns_per_hit = 120000),
    CAUSE("invalidate_no_singleton_class",
          "Giving an object a singleton class threw away compiled code for its class.",
          "Use a subclass in place of `extend` or `def object.name`.", .traits = ON_INVALIDATIONS),
    CAUSE("invalidate_everything", "Enabling a TracePoint threw away all compiled code.",
          "Remove the TracePoint, or enable it once, before the hot code runs.",
          .traits = ON_INVALIDATIONS),

    /* Code that is not compiled */
    CAUSE("code memory is full",
          "YJIT's memory is full, so methods that become hot now stay in the interpreter.",
          "Raise --yjit-mem-size.", .traits = ON_REFUSAL, .info.saving = 60),
    CAUSE("compile_error_out_of_memory",
          "ZJIT's memory is full, so methods that become hot now stay in the interpreter.",
          "Raise --zjit-mem-size.", .traits = ON_STATISTIC),
    CAUSE("code_gc_count",
          "YJIT's memory filled up, so it threw away all its code and began again.",
          "Raise --yjit-mem-size.", .traits = ON_STATISTIC),
    CAUSE("@(method is too large|compile_error_iseq_stack_too_large)",
          "The method, or a literal in it, is too large to compile.",
          "Split it, and move large literals into constants.", .traits = ON_REFUSAL | ON_STATISTIC),
    CAUSE("compile_error_exception_handler",
          "After a `rescue`, or a `return` or `break` out of a block, ZJIT leaves the rest of the "
          "method to the interpreter.",
          "Keep those out of hot code: test first, and loop with `while`.", .traits = ON_STATISTIC),
    CAUSE("compile_error_iseq_version_limit_reached",
          "Methods were thrown away so often that ZJIT no longer compiles them.",
          "Define methods and set constants before the hot code runs.", .traits = ON_STATISTIC),
    CAUSE("compile_error_*", "ZJIT failed to compile methods that are hot.",
          "Split them into smaller ones with fewer variables, or use YJIT.",
          .traits = ON_STATISTIC),
    CAUSE("failed to compile",
          "ZJIT failed to compile the method. If many fail, its memory is full.",
          "Raise --zjit-mem-size. If only a few fail, split them, or use YJIT.",
          .traits = ON_REFUSAL, .info.saving = 60),
    CAUSE("exit at *", "Compiled code gives up here" LEAVES,
          "jitview --record gives the reason and its cure.", .traits = ON_EXIT),
    CAUSE(
        "left compiled code",
        "The method was compiled, but it or a method that it calls hands back to the interpreter.",
        "jitview --record gives the bytecode, the reason and its cure.", .traits = ON_SAMPLE),
    CAUSE("loop that is never compiled",
          "Ruby compiles a method only when it has been called 30 times, never in the middle of a "
          "loop.",
          "Move the loop's work into a method or block that is called many times.",
          .traits = ON_SAMPLE, .info.saving = 60),
    CAUSE("no JIT", "Ruby runs with no JIT unless it is told to.",
          "Run it with --yjit, or set RUBY_YJIT_ENABLE=1.", .traits = ON_SAMPLE),
};

/* An exit slows the rest of its method, and a fallback only its own line. */
static const uint32_t reaches[] = {
    [EXIT] = JITSTAT_REACH_METHOD | JITSTAT_REACH_UNCOMPILED | JITSTAT_REACH_NOT_NATIVE,
    [FALLBACK] = JITSTAT_REACH_LINE | JITSTAT_REACH_UNCOMPILED,
    [INVALIDATION] = JITSTAT_REACH_COUNTED,
    [REFUSAL] = JITSTAT_REACH_METHOD | JITSTAT_REACH_UNCOMPILED,
    [STATISTIC] = 0,
    [TIME_IN_CALLEE] = JITSTAT_REACH_UNCOMPILED | JITSTAT_REACH_CALLEES,
    [TIME_IN_HELPER] = JITSTAT_REACH_UNCOMPILED,
    [TIME_IN_INTERPRETER] = JITSTAT_REACH_UNCOMPILED | JITSTAT_REACH_NOT_NATIVE,
};

jitstat_cause advice_define(enum symptom symptom, const char *reason, const char *name) {
    const struct cause_row *row = causes_find(rows, CAUSE_COUNT_OF(rows), 1U << symptom, reason);
    if (!row || !row->info.advice)
        return symptom == STATISTIC ? (jitstat_cause){0} : jitstat_define_cause(name, NULL, 0);
    char advice[512];
    snprintf(advice, sizeof advice, "%s%s", row->info.advice,
             symptom == STATISTIC ? " jitview --profile shows which lines are slow." : "");
    jitstat_cause_info info = row->info;
    info.name = name;
    info.advice = advice;
    info.reach |= reaches[symptom] | (info.saving || info.ns_per_hit ? 0 : JITSTAT_REACH_AT_MOST);
    return jitstat_define_cause_as(&info);
}
