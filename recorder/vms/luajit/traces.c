/* LuaJIT compiles traces: single paths through a loop or a function. A root trace starts at one of
 * those, and a side trace at an exit of another trace. At a call that it cannot compile, it ends
 * the trace and starts another just after, which is called stitching. One trace is under way at a
 * time. */
#include "recorder/vms/luajit/traces.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/vms/luajit/blame.h"
#include "recorder/vms/luajit/exits.h"
#include "recorder/vms/luajit/profiler.h"
#include "recorder/vms/luajit/samples.h"
#include "recorder/vms/luajit/vm.h"

/* The arguments of a "trace" event. The last two are a side trace's parent and exit, or an abort's
 * code and detail. */
enum { WHAT = 1, TRACE, FUNCTION, PC, PARENT, EXIT, CODE = PARENT, DETAIL = EXIT };

/* The exit that a stitched trace starts from. It starts at the call that ended its parent. */
enum { AFTER_STITCH = -1 };

struct trace {
    struct position start;
    struct region *region; /* that of its root */
    uint64_t path;
    bool is_root;
    int pc;
    const char *callee; /* at which it was stitched, or NULL */
};

static struct trace attempt;
static struct map traces; /* by number */

/* The function that the attempt starts in, which its events do not repeat. */
static void keep_start_function(lua_State *state, int index) {
    lua_pushlightuserdata(state, &attempt);
    lua_pushvalue(state, index);
    lua_rawset(state, LUA_REGISTRYINDEX);
}

static void on_start(lua_State *state) {
    int pc = (int)lua_tointeger(state, PC);
    attempt = (struct trace){.start = functions_position(state, FUNCTION, pc),
                             .is_root = lua_isnoneornil(state, PARENT),
                             .pc = pc};
    if (attempt.is_root) {
        attempt.region = blame_region(attempt.start.function, state, FUNCTION, pc);
        keep_start_function(state, FUNCTION);
        return;
    }
    int number = (int)lua_tointeger(state, PARENT);
    int exit = (int)lua_tointeger(state, EXIT);
    const struct trace *parent = map_get(&traces, (uint64_t)number).pointer;
    attempt.region = parent ? parent->region : NULL;
    attempt.path = mix(mix(0, (uint64_t)number), (uint64_t)exit);
    if (exit == AFTER_STITCH && parent && parent->callee && attempt.start.function)
        blame_stitch(parent->region, (struct frame){attempt.start.function, attempt.start.line},
                     parent->callee);
    exits_place(number, exit, attempt.start.site);
}

static void end_attempt(lua_State *state) {
    lua_pushnil(state);
    keep_start_function(state, lua_gettop(state));
    lua_pop(state, 1);
    attempt = (struct trace){0};
}

static void on_stop(lua_State *state) {
    if (!attempt.start.function)
        return;
    int number = (int)lua_tointeger(state, TRACE);
    struct trace_facts facts = vm_trace_facts(state, number);
    bool falls_back = strcmp(facts.link, "interpreter") == 0;
    char text[96];
    snprintf(text, sizeof text, "%s", falls_back ? "falls back to the interpreter" : facts.link);
    const char *builtin = lua_isfunction(state, FUNCTION) ? vm_builtin_name(state, FUNCTION) : NULL;
    if (strcmp(facts.link, "stitch") == 0) {
        attempt.callee = builtin ? builtin : "a C function";
        snprintf(text, sizeof text, "stitched at %s", attempt.callee);
    } else if (builtin && strcmp(facts.link, "return") == 0) {
        /* Where it cannot even stitch, the trace just ends, and no event gives the call's line. */
        snprintf(text, sizeof text, "ends at %s", builtin);
        blame_stitch(attempt.region, (struct frame){attempt.start.function, attempt.start.line},
                     builtin);
    }
    jitstat_compiled_at(attempt.start.site, samples_trace_tier(), facts.code_bytes, text);
    attempt.start.function->has_traces = true;
    if (!falls_back)
        blame_success(attempt.region, attempt.path);
    struct trace *trace = map_get(&traces, (uint64_t)number).pointer;
    if (trace || (trace = map_add(&traces, (uint64_t)number, sizeof *trace)))
        *trace = attempt;
    end_attempt(state);
}

/* Blacklisting has no event. LuaJIT just changes the opcode at the start, as from FORL to IFORL. */
static bool is_blacklisted(lua_State *state) {
    lua_pushlightuserdata(state, &attempt);
    lua_rawget(state, LUA_REGISTRYINDEX);
    struct instruction start = vm_instruction(state, lua_gettop(state), attempt.pc);
    lua_pop(state, 1);
    return strcmp(start.name, "ITERC") == 0 ||
           (start.name[0] == 'I' && strcmp(start.name, "ITERL") != 0 &&
            strcmp(start.name, "ITERN") != 0);
}

static void on_abort(lua_State *state) {
    if (!attempt.start.function)
        return;
    char reason[96];
    vm_abort_reason(state, CODE, DETAIL, reason, sizeof reason);
    struct position position =
        lua_isfunction(state, FUNCTION)
            ? functions_position(state, FUNCTION, (int)lua_tointeger(state, PC))
            : attempt.start;
    jitstat_aborted(position.site, reason);
    blame_abort(attempt.region, attempt.path, position, reason);
    if (attempt.is_root && is_blacklisted(state))
        jitstat_invalidated(attempt.start.function->method, attempt.start.site, "blacklisted");
    end_attempt(state);
}

void traces_forget(void) {
    exits_forget();
    map_clear(&traces, free);
    const struct map_slot *slot = NULL;
    for (struct function *function; (function = functions_next(&slot));)
        function->has_traces = false;
}

static void on_flush(void) {
    const struct map_slot *slot = NULL;
    for (struct function *function; (function = functions_next(&slot));)
        if (function->has_traces)
            jitstat_invalidated(function->method, (jitstat_site){0}, "flushed");
    if (traces.count > 0)
        blame_flush();
    jitstat_add(jitstat_define_counter("flushes"), 1);
    traces_forget();
}

void traces_on_event(lua_State *state) {
    const char *what = lua_tostring(state, WHAT);
    if (strcmp(what, "start") == 0)
        on_start(state);
    else if (strcmp(what, "stop") == 0)
        on_stop(state);
    else if (strcmp(what, "abort") == 0)
        on_abort(state);
    else if (strcmp(what, "flush") == 0 && profiler_was_stopped())
        traces_forget(); /* a flush that only stopping the profiler caused */
    else if (strcmp(what, "flush") == 0)
        on_flush();
}

void traces_on_exit(lua_State *state) {
    int number = (int)lua_tointeger(state, 1);
    const struct trace *trace = map_get(&traces, (uint64_t)number).pointer;
    if (trace)
        exits_count(number, (int)lua_tointeger(state, 2), trace->start.site);
}
