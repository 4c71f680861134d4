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
#include "recorder/vms/luajit/samples.h"
#include "recorder/vms/luajit/vm.h"

/* The arguments of a "trace" event. The last two are a side trace's parent and exit, or an abort's
 * code and detail. */
enum { WHAT = 1, TRACE, FUNCTION, PC, PARENT, EXIT, CODE = PARENT, DETAIL = EXIT };

struct trace {
    struct place start;
    struct region *region; /* that of its root */
    uint64_t path;
    bool is_root;
    int pc;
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
    attempt = (struct trace){.start = functions_place(state, FUNCTION, pc),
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
    exits_place(number, exit, attempt.start.site);
}

static void end_attempt(lua_State *state) {
    lua_pushnil(state);
    keep_start_function(state, lua_gettop(state));
    lua_pop(state, 1);
    attempt = (struct trace){0};
}

/* The innermost frame that has lines, which made the call that is being recorded. */
static struct frame calling_frame(lua_State *state) {
    lua_Debug about;
    for (int level = 0; lua_getstack(state, level, &about); level++)
        if (lua_getinfo(state, "Sln", &about) && about.currentline > 0)
            return (struct frame){functions_find(&about), (uint32_t)about.currentline};
    return (struct frame){0};
}

static void describe_stitch(lua_State *state, char *text, size_t capacity) {
    const char *builtin = lua_isfunction(state, FUNCTION) ? vm_builtin_name(state, FUNCTION) : NULL;
    const char *callee = builtin ? builtin : "a C function";
    snprintf(text, capacity, "stitched at %s", callee);
    struct frame caller = calling_frame(state);
    if (caller.function)
        blame_stitch(attempt.region, caller, callee);
}

static void on_stop(lua_State *state) {
    if (!attempt.start.function)
        return;
    int number = (int)lua_tointeger(state, TRACE);
    struct trace_facts facts = vm_trace_facts(state, number);
    bool falls_back = strcmp(facts.link, "interpreter") == 0;
    char text[96];
    snprintf(text, sizeof text, "%s", falls_back ? "falls back to the interpreter" : facts.link);
    if (strcmp(facts.link, "stitch") == 0)
        describe_stitch(state, text, sizeof text);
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
    struct place place = lua_isfunction(state, FUNCTION)
                             ? functions_place(state, FUNCTION, (int)lua_tointeger(state, PC))
                             : attempt.start;
    jitstat_aborted(place.site, reason);
    blame_abort(attempt.region, attempt.path, place, reason);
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
    else if (strcmp(what, "flush") == 0 && samples_were_stopped())
        traces_forget(); /* stopping the profiler flushes, which would not have happened otherwise
                          */
    else if (strcmp(what, "flush") == 0)
        on_flush();
}

void traces_on_exit(lua_State *state) {
    int number = (int)lua_tointeger(state, 1);
    const struct trace *trace = map_get(&traces, (uint64_t)number).pointer;
    if (trace)
        exits_count(number, (int)lua_tointeger(state, 2), trace->start.site);
}
