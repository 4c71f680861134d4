#include "recorder/vms/luajit/advice.h"

#include <stdio.h>
#include <string.h>

#include "recorder/vms/common/causes.h"
#include "recorder/vms/common/map.h"

/* A cure lets the interpreter's work be compiled, but C functions take as long as before. */
enum { REACH = JITSTAT_REACH_UNCOMPILED | JITSTAT_REACH_NOT_NATIVE, SAVING = 80 };

enum {
    ON_ABORT = 1,
    ON_STITCH = 2,
    ON_FLUSH = 4,
    IS_GENERAL = 8, /* these two are as in struct advice */
    REPLACES_CALL = 16,
    IS_TIMED = 32 /* tests/vms/luajit/idioms.lua bears out its gain; any other is "at most" */
};

/* The first row that matches applies. A row with no explanation is blamed for nothing. */
static const struct cause_row rows[] = {
    CAUSE("@(leaving loop*|inner loop*|retry recording|down-recursion*|*\\(retrying\\)|trace too "
          "short)",
          NULL, NULL, .traits = ON_ABORT),
    CAUSE("NYI: bytecode FNEW", "LuaJIT cannot compile the making of a closure (FNEW).",
          "Define the function once, outside the hot code, and pass it what it needs as arguments.",
          .traits = ON_ABORT | IS_TIMED),
    CAUSE("NYI: bytecode UCLO",
          "LuaJIT cannot compile leaving a block whose local variables a closure has captured "
          "(UCLO).",
          "Move the closure out of the hot code, or into a function of its own that is seldom "
          "called.",
          .traits = ON_ABORT),
    CAUSE(
        "NYI: bytecode VARG", "LuaJIT cannot compile this use of `...` (VARG).",
        "Give the function named parameters, or copy `...` into locals or a table before the loop.",
        .traits = ON_ABORT | IS_TIMED),
    CAUSE("NYI: bytecode @(ITERN|ISNEXT)",
          "LuaJIT cannot compile this loop over `pairs` or `next`.",
          "Keep the items in an array, and use `ipairs` or a numeric `for`.", .traits = ON_ABORT),
    CAUSE("NYI: bytecode TSETM",
          "LuaJIT cannot compile a table made from a list of unknown length.",
          "Put the last item of the constructor in parentheses, or fill the table in a loop.",
          .traits = ON_ABORT),
    CAUSE("NYI: bytecode *", "LuaJIT cannot compile this bytecode.",
          "Move the statement out of the hot code.", .traits = ON_ABORT),
    CAUSE("NYI: unsupported variant of FastFunc *",
          "LuaJIT compiles this built-in function only for its plainest arguments.",
          "Call it with simpler arguments, or outside the hot code.", .traits = ON_ABORT),
    CAUSE("NYI: return to lower frame",
          "LuaJIT cannot compile a return out of `pcall`, a coroutine, a metamethod or a callback "
          "that "
          "began before the trace did.",
          "Move the loop inside that call, so that the call is made once.", .traits = ON_ABORT),
    CAUSE("NYI: mixed sparse/dense table",
          "The table has numeric keys both in and beyond its array.",
          "Fill it in order from 1, or make it at full size with `table.new`.", .traits = ON_ABORT),
    CAUSE("NYI: unsupported C *", "LuaJIT cannot compile this FFI call or conversion.",
          "Pass structs by pointer, and avoid bit fields, variable-length types and initializer "
          "tables.",
          .traits = ON_ABORT),
    CAUSE("@(trace too long|too many snapshots|machine code too long)",
          "One pass through this code does more than a trace may hold.",
          "Split the loop into shorter ones, or raise -Omaxrecord and -Omaxsnap.",
          .traits = ON_ABORT | IS_GENERAL | IS_TIMED),
    CAUSE(
        "loop unroll limit reached",
        "A trace may go through only 15 tail calls, short inner loops and changes of type.",
        "In small hot functions write `return (f(x))` for `return f(x)`, and keep each variable to "
        "one type. Raising -Oloopunroll may help too.",
        .traits = ON_ABORT | IS_GENERAL | IS_TIMED),
    CAUSE("@(call unroll limit reached|trace too deep)",
          "The calls here nest too deep for one trace.",
          "Turn the recursion into a loop, or raise -Ocallunroll.",
          .traits = ON_ABORT | IS_GENERAL),
    CAUSE("persistent type instability", "A variable changes its type on every pass of this loop.",
          "Keep each variable of the loop to one type.", .traits = ON_ABORT),
    CAUSE("@(too many PHIs|too many spill slots|NYI: * too complex)",
          "This code keeps too many values alive at once for LuaJIT to give them registers.",
          "Split the loop, or declare each local variable in the smallest block that needs it.",
          .traits = ON_ABORT),
    CAUSE("JIT compilation disabled for function", "`jit.off` was called for this function.",
          "Remove that call, or keep the function out of the hot code.", .traits = ON_ABORT),
    CAUSE("error thrown*", "An error is thrown, or a debug hook runs, in this code.",
          "Return a value in place of throwing an error here, and remove any `debug.sethook`.",
          .traits = ON_ABORT),
    CAUSE("failed to allocate mcode memory", "LuaJIT found no room for more machine code.",
          "Reserve it at the start, as with -Osizemcode=8192 -Omaxmcode=8192.",
          .traits = ON_ABORT | IS_GENERAL),
    CAUSE("*", "LuaJIT gave up compiling this code.", NULL, .traits = ON_ABORT),

    CAUSE(
        "string.@(find|match|gmatch*|gsub)", "LuaJIT cannot compile pattern matching.",
        "Use `string.byte`, `string.sub`, or `string.find` with `plain` set, or match once outside "
        "the loop.",
        .traits = ON_STITCH | REPLACES_CALL | IS_TIMED),
    CAUSE("@(unpack|table.unpack)", "LuaJIT cannot compile `unpack`.",
          "Index the table instead, as in `t[1], t[2]`.",
          .traits = ON_STITCH | REPLACES_CALL | IS_TIMED),
    CAUSE("coroutine.*", "LuaJIT cannot compile a switch between coroutines.",
          "Yield once for a batch of items, or use a plain function as the iterator.",
          .traits = ON_STITCH | REPLACES_CALL | IS_TIMED),
    CAUSE("@(os|io|debug).*", "LuaJIT cannot compile this call.",
          "Call it less often: outside the loop, or once for a batch.",
          .traits = ON_STITCH | REPLACES_CALL),
    CAUSE("a C function", "LuaJIT cannot compile a call through Lua's C API.",
          "Call it through the FFI, or once for a batch.", .traits = ON_STITCH),
    CAUSE("*", "LuaJIT cannot compile this built-in function.",
          "Move the call out of the hot code, or do its work in plain Lua.", .traits = ON_STITCH),

    CAUSE("*", "All compiled code keeps being thrown away, because it fills LuaJIT's limits.",
          "Raise them, as with -Omaxtrace=10000 -Omaxmcode=16384, and remove any `jit.flush()`.",
          .traits = ON_FLUSH | IS_GENERAL | IS_TIMED),
};

/* A program that does not suit LuaJIT asks thousands of times a second, so answers are kept. */
static struct advice define(uint32_t occasion, const char *subject, const char *name) {
    static struct map known;
    uint64_t key = mix_bytes(0, name, strlen(name));
    struct advice *advice = map_get(&known, key).pointer;
    if (advice || !(advice = map_add(&known, key, sizeof *advice)))
        return advice ? *advice : (struct advice){0};
    const struct cause_row *row = causes_find(rows, CAUSE_COUNT_OF(rows), occasion, subject);
    jitstat_cause_info info = row->info;
    info.name = name;
    info.saving = row->traits & IS_TIMED ? SAVING : 100;
    info.reach |= row->traits & IS_TIMED ? 0 : JITSTAT_REACH_AT_MOST;
    info.reach |= row->traits & REPLACES_CALL ? 0 : REACH;
    jitstat_cause cause = jitstat_define_cause_as(&info);
    if (info.explanation)
        *advice = (struct advice){cause, row->traits & IS_GENERAL, row->traits & REPLACES_CALL};
    return *advice;
}

struct advice advice_for_abort(const char *reason) {
    return define(ON_ABORT, reason, reason);
}

struct advice advice_for_stitch(const char *callee) {
    char name[96];
    snprintf(name, sizeof name, "stitched at %s", callee);
    return define(ON_STITCH, callee, name);
}

struct advice advice_for_flushes(void) {
    jitstat_define_cause("flushed", NULL, 0); /* no one function is to blame for its share */
    return define(ON_FLUSH, "", "repeated flushes");
}
