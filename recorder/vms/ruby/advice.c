/* A cost is what one occurrence adds to a small method, in nanoseconds. tests/vms/ruby/idioms.rb
 * has a program for most rows, and the benchmarks compare each estimate with what its cure saves.
 */
#include "recorder/vms/ruby/advice.h"

#include <fnmatch.h>
#include <stdio.h>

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
static const struct row {
    unsigned symptoms;
    const char *pattern;
    uint64_t cost;
    uint32_t saving;
    const char *explanation;
    const char *advice;
} rows[] = {
    {ON_EXITS, "*interrupt*", 0, 0, "Ruby had a signal, a timer or another thread to attend to.",
     NULL},

    /* Calls */
    {ON_FALLBACKS, "@(send|invokesuper)_megamorphic", 25, 0,
     "This call sees more classes, or `send` more names, than the five that YJIT compiles, so it "
     "looks its method up as it runs.",
     FEWER_CLASSES},
    {ON_STATISTIC, "send_fallback_send_*@(poly|mega)morphic", 35, 0,
     "Calls see several classes, or objects with different instance variables. ZJIT compiles a "
     "call for only one kind, so they look their method up as they run.",
     FEWER_CLASSES},
    {ON_SAMPLE, "call on many classes", 0, 90,
     "This call sees more classes than the JIT compiles (five for YJIT, one for ZJIT), so it looks "
     "its method up as it runs.",
     FEWER_CLASSES},
    {ON_FALLBACKS, "send_@(cme_not_found|missing_method)", 150, 0,
     "The call ends in `method_missing`, which is not compiled.",
     "Define the method, as with `define_method` when it is first missed."},
    {ON_STATISTIC, "unspecialized_send*_def_type_@(null|missing)", 120, 0,
     "Calls end in `method_missing`, which is not compiled.",
     "Define those methods, as with `define_method` when they are first missed."},
    {ON_FALLBACKS, "@(send|invokesuper)_singleton_class", 100, 0,
     "The receivers have singleton classes, so no two share compiled code.",
     "Use a subclass in place of `extend` or `def object.name` on each object."},
    {ON_FALLBACKS, "invokeblock_@(proc|symbol)", 20, 0,
     "YJIT does not compile a `yield` to a Proc object or a Symbol.",
     "Pass a literal block, as in `{ it.name }`, in place of `&:name` or `&callback`."},
    {ON_FALLBACKS, "@(send|invokesuper|invokeblock)_*@(splat|kw|forwarding|has_rest|has_post)*", 30,
     0, "YJIT does not compile a call with this mix of `*`, `**`, `...` and keywords.",
     "Pass the arguments one by one, to parameters with names."},
    {ON_STATISTIC, "complex_arg_pass_param_@(rest|kwrest|post|kw_opt|forwardable)", 100, 0,
     "ZJIT does not compile a call of a method that takes `*`, `**`, `...` or optional keywords.",
     "Give the hot methods plain parameters."},
    {ON_STATISTIC, "num_throw", 40, 0,
     "A `return` or `break` inside a block unwinds the stack as an exception does.",
     "In hot code, use a `while` loop, or a C method such as `find_index` or `any?`."},

    /* Instance variables */
    {ON_EXIT, "@(guard_shape_failure|exit at ?etinstancevariable)", 50, 70,
     "Objects arrive here with other instance variables, or in another order, than when it was "
     "compiled" LEAVES,
     SAME_ORDER},
    {ON_STATISTIC, "@(num_?etivar_megamorphic|?etivar_fallback_@(not_monomorphic|too_complex))", 15,
     0,
     "Objects have their instance variables in many orders, so each access searches for its own.",
     SAME_ORDER},
    {ON_SAMPLE, "search for an instance variable", 0, 90,
     "Objects arrive here with their instance variables in many orders, so each access searches "
     "for its own.",
     SAME_ORDER},

    /* Values that were not expected */
    {ON_EXITS, "@(opt|fixnum|lshift|box)_?(*_)overflow", 120, 80,
     "The result is too large for a small Integer" LEAVES, SMALL_INTEGERS},
    {ON_SAMPLE, "integer overflow", 0, 90,
     "Numbers here have grown just past a small Integer, so each operation calls C and allocates "
     "its result.",
     SMALL_INTEGERS},
    {ON_EXIT, "exit at opt_@(plus|minus|mult|ltlt|succ)", 0, 80,
     "The result is too large for a small Integer, or an operand has changed its class" LEAVES,
     "Keep the result within 62 bits, by masking the operands first, and each operand to one "
     "class."},
    {ON_EXITS,
     "@(guard_type*_failure|guard_send_@(not_*|klass_megamorphic|*_class_mismatch)|*_not_fixnum|"
     "opt_a@(ref|set)_not_*|expandarray_*|exit at @(send|opt_*))",
     45, 70, "A value here has another class than when it was compiled" LEAVES,
     "Keep this place to one class: convert the value earlier, or give each class its own method."},
    {ON_EXITS, "@(getbyte_idx_*|guard_@(less|greater_eq)_failure)", 45, 70,
     "The index is negative or past the end" LEAVES, "Check the index against the size first."},
    {ON_EXITS, "@(guard_send_splatarray_length_not_equal|unhandled_@(splat|kwarg))", 45, 70,
     "The JIT did not compile this use of `*` or of keywords" LEAVES,
     "Pass the arguments one by one."},
    {ON_EXIT, "unhandled_@(newarray|duparray)_send*", 30, 70,
     "ZJIT does not compile this method of a literal array" LEAVES,
     "Write it out, as with `a < b ? a : b` for `[a, b].min`."},
    {ON_EXIT, "@(unhandled_hir_insn|exit at throw)", 45, 70,
     "ZJIT cannot compile this, most often a `return` or `break` inside a block" LEAVES,
     "In hot code, use a `while` loop, or a C method such as `find_index` or `any?`."},
    {ON_EXIT, "@(unhandled_yarv_insn|not_compiled)", 45, 70,
     "The JIT has no code for this bytecode" LEAVES,
     "Move the statement to a method of its own, or out of the hot code."},

    /* Changes that throw compiled code away */
    {ON_EXIT, "patchpoint_@(method|bop)_redefined", 40, 70,
     "A method that this calls was redefined after it was compiled" LEAVES,
     "Define and patch methods before the hot code runs."},
    {ON_EXIT, "patchpoint_stable_constant_names", 40, 70,
     "A constant of this name was set after it was compiled" LEAVES,
     "Set constants before the hot code runs, and keep what changes in a variable."},
    {ON_EXIT, "patchpoint_no_singleton_class", 40, 70,
     "An object of this class was given a singleton class after it was compiled" LEAVES,
     "Use a subclass in place of `extend` or `def object.name`."},
    {ON_EXIT, "patchpoint_no_tracepoint", 40, 70,
     "A TracePoint was enabled after it was compiled" LEAVES,
     "Remove the TracePoint, debugger or coverage tool, or give it a `target:`."},
    {ON_EXIT, "patchpoint_no_ep_escape", 40, 70,
     "A Proc or `binding` captured this method's variables after it was compiled" LEAVES,
     "Make the Proc or the binding in a method of its own."},
    {ON_INVALIDATIONS, "invalidate_@(method_lookup|bop_redefined)", 70000, 0,
     "Defining or removing a method threw away the compiled code that calls it.", ONCE},
    {ON_INVALIDATIONS, "invalidate_constant_state_bump", 120000, 0,
     "Setting a constant threw away the compiled code that reads one of that name.",
     "Set it once, and keep what changes in a variable."},
    {ON_INVALIDATIONS, "invalidate_no_singleton_class", 70000, 0,
     "Giving an object a singleton class threw away compiled code for its class.",
     "Use a subclass in place of `extend` or `def object.name`."},
    {ON_INVALIDATIONS, "invalidate_everything", 70000, 0,
     "Enabling a TracePoint threw away all compiled code.",
     "Remove the TracePoint, or enable it once, before the hot code runs."},

    /* Code that is not compiled */
    {ON_REFUSAL, "code memory is full", 0, 60,
     "YJIT's memory is full, so methods that become hot now stay in the interpreter.",
     "Raise --yjit-mem-size."},
    {ON_STATISTIC, "compile_error_out_of_memory", 40, 0,
     "ZJIT's memory is full, so methods that become hot now stay in the interpreter.",
     "Raise --zjit-mem-size."},
    {ON_STATISTIC, "code_gc_count", 20000000, 0,
     "YJIT's memory filled up, so it threw away all its code and began again.",
     "Raise --yjit-mem-size."},
    {ON_REFUSAL | ON_STATISTIC, "@(method is too large|compile_error_iseq_stack_too_large)", 0, 60,
     "The method, or a literal in it, is too large to compile.",
     "Split it, and move large literals into constants."},
    {ON_STATISTIC, "compile_error_exception_handler", 40, 0,
     "After a `rescue`, or a `return` or `break` out of a block, ZJIT leaves the rest of the "
     "method to the interpreter.",
     "Keep those out of hot code: test first, and loop with `while`."},
    {ON_STATISTIC, "compile_error_iseq_version_limit_reached", 40, 0,
     "Methods were thrown away so often that ZJIT no longer compiles them.",
     "Define methods and set constants before the hot code runs."},
    {ON_STATISTIC, "compile_error_*", 40, 0, "ZJIT failed to compile methods that are hot.",
     "Split them into smaller ones with fewer variables, or use YJIT."},
    {ON_REFUSAL, "failed to compile", 0, 60,
     "ZJIT failed to compile the method. If many fail, its memory is full.",
     "Raise --zjit-mem-size. If only a few fail, split them, or use YJIT."},
    {ON_EXIT, "exit at *", 0, 70, "Compiled code gives up here" LEAVES,
     "jitview --record gives the reason and its cure."},
    {ON_SAMPLE, "left compiled code", 0, 70,
     "The method was compiled, but it or a method that it calls hands back to the interpreter.",
     "jitview --record gives the bytecode, the reason and its cure."},
    {ON_SAMPLE, "loop that is never compiled", 0, 60,
     "Ruby compiles a method only when it has been called 30 times, never in the middle of a loop.",
     "Move the loop's work into a method or block that is called many times."},
    {ON_SAMPLE, "no JIT", 0, 40, "Ruby runs with no JIT unless it is told to.",
     "Run it with --yjit, or set RUBY_YJIT_ENABLE=1."},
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

static const struct row *row_for(enum symptom symptom, const char *reason) {
    for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++)
        if (row->symptoms & 1U << symptom && fnmatch(row->pattern, reason, FNM_EXTMATCH) == 0)
            return row;
    return NULL;
}

jitstat_cause advice_define(enum symptom symptom, const char *reason, const char *name) {
    const struct row *row = row_for(symptom, reason);
    if (!row || !row->advice)
        return symptom == STATISTIC ? (jitstat_cause){0} : jitstat_define_cause(name, NULL, 0);
    char advice[512];
    snprintf(advice, sizeof advice, "%s%s", row->advice,
             symptom == STATISTIC ? " jitview --profile shows which lines are slow." : "");
    return jitstat_define_cause_as(&(jitstat_cause_info){.name = name,
                                                         .advice = advice,
                                                         .ns_per_hit = row->cost,
                                                         .explanation = row->explanation,
                                                         .saving = row->saving,
                                                         .reach = reaches[symptom]});
}
