/* What require "jitstat" gives. */
#include <lauxlib.h>
#include <string.h>

#include "jitstat.h"
#include "recorder/vms/luajit/recording.h"

static int mark(lua_State *state) {
    const char *name = luaL_checkstring(state, 1);
    recording_settle(state);
    jitstat_mark(name);
    return 0;
}

struct open_phase {
    jitstat_phase phase;
    jitstat_span span; /* zeroed if the phase is on the thread's stack */
};

/* Coroutines take turns on a thread, so their phases do not nest with its phases. */
static int begin_phase(lua_State *state) {
    jitstat_phase phase = jitstat_define_phase(luaL_checkstring(state, 1));
    bool is_main = lua_pushthread(state);
    struct open_phase *open = lua_newuserdata(state, sizeof *open);
    *open = (struct open_phase){.phase = phase};
    if (is_main)
        jitstat_begin(phase);
    else
        open->span = jitstat_open_span(phase);
    return 1;
}

static int end_phase(lua_State *state) {
    const struct open_phase *open = lua_touserdata(state, 1);
    if (open->span.id != 0)
        jitstat_close_span(open->span);
    else if (lua_pushthread(state))
        jitstat_end(open->phase);
    return 0;
}

/* This part is in Lua because the work may yield, which it cannot do across a call from C. */
static const char phase_source[] = "local begin_phase, end_phase = ...\n"
                                   "local pcall, error = pcall, error\n"
                                   "local function finish(open, succeeded, ...)\n"
                                   "  end_phase(open)\n"
                                   "  if not succeeded then error((...), 0) end\n"
                                   "  return ...\n"
                                   "end\n"
                                   "return function(name, work, ...)\n"
                                   "  return finish(begin_phase(name), pcall(work, ...))\n"
                                   "end\n";

static void push_phase(lua_State *state) {
    if (luaL_loadbuffer(state, phase_source, strlen(phase_source), "=jitstat") != 0)
        lua_error(state);
    lua_pushcfunction(state, begin_phase);
    lua_pushcfunction(state, end_phase);
    lua_call(state, 2, 1);
}

/* It answers as io.open does. */
static int start(lua_State *state) {
    const char *path = luaL_checkstring(state, 1);
    int error = jitstat_start(path);
    if (error == 0) {
        recording_begin(state);
        lua_pushboolean(state, true);
        return 1;
    }
    lua_pushnil(state);
    lua_pushfstring(state, "%s: %s", path, strerror(error));
    lua_pushinteger(state, error);
    return 3;
}

static int stop(lua_State *state) {
    if (jitstat_enabled())
        recording_end(state);
    jitstat_stop();
    return 0;
}

__attribute__((visibility("default"))) int luaopen_jitstat(lua_State *state) {
    static const luaL_Reg functions[] = {
        {"mark", mark}, {"start", start}, {"stop", stop}, {NULL, NULL}};
    jitstat_stand_by();
    if (jitstat_enabled())
        recording_begin(state);
    lua_newtable(state);
    luaL_register(state, NULL, functions);
    push_phase(state);
    lua_setfield(state, -2, "phase");
    return 1;
}
