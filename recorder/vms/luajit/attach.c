#include "recorder/vms/luajit/attach.h"

#include <errno.h>
#include <lauxlib.h>
#include <string.h>

#include "recorder/vms/luajit/traces.h"

enum { EVENT_COUNT = 2 };

static const struct event {
    const char *name;
    void (*handle)(lua_State *state);
} events[EVENT_COUNT] = {{"trace", traces_on_event}, {"texit", traces_on_exit}};

/* The upvalues of the functions below. OTHERS holds the program's handler of each event, by index.
 */
enum { OTHERS = 1, EVENT_INDEX = 2, ORIGINAL_ATTACH = 2 };

static bool is_listening;

void attach_set_listening(bool is_on) {
    is_listening = is_on;
}

static int on_event(lua_State *state) {
    int error = errno; /* the program may be about to read it through the FFI */
    int index = (int)lua_tointeger(state, lua_upvalueindex(EVENT_INDEX));
    if (is_listening)
        events[index].handle(state);
    errno = error;
    lua_rawgeti(state, lua_upvalueindex(OTHERS), index);
    if (lua_isfunction(state, -1)) {
        lua_insert(state, 1);
        lua_call(state, lua_gettop(state) - 1, 0);
    }
    return 0;
}

/* Takes the place of jit.attach(handler, event), which detaches the handler if there is no event.
 */
static int attach(lua_State *state) {
    luaL_checktype(state, 1, LUA_TFUNCTION);
    const char *name = luaL_optstring(state, 2, NULL);
    lua_settop(state, 2);
    for (int index = 0; index < EVENT_COUNT; index++) {
        if (name && strcmp(name, events[index].name) == 0) {
            lua_pushvalue(state, 1);
            lua_rawseti(state, lua_upvalueindex(OTHERS), index);
            return 0;
        }
        lua_rawgeti(state, lua_upvalueindex(OTHERS), index);
        bool is_detached = !name && lua_rawequal(state, 1, -1);
        lua_pop(state, 1);
        if (is_detached) {
            lua_pushnil(state);
            lua_rawseti(state, lua_upvalueindex(OTHERS), index);
        }
    }
    lua_pushvalue(state, lua_upvalueindex(ORIGINAL_ATTACH));
    lua_insert(state, 1);
    lua_call(state, 2, 0);
    return 0;
}

/* LuaJIT keeps its handlers in the registry, under keys of its own. So this attaches ours into an
 * empty table to learn the key, and takes what the real table held there as the other handler. */
static const char install[] = "local attach, registry, others, index, name, handler = ...\n"
                              "local real = registry._VMEVENTS or {}\n"
                              "registry._VMEVENTS = {}\n"
                              "attach(handler, name)\n"
                              "local key = next(registry._VMEVENTS)\n"
                              "others[index], real[key] = real[key], handler\n"
                              "registry._VMEVENTS = real\n";

void attach_install(lua_State *state) {
    int top = lua_gettop(state);
    int jit = top + 1, others = top + 2, original = top + 3;
    lua_getglobal(state, "require");
    lua_pushliteral(state, "jit");
    lua_call(state, 1, 1);
    lua_newtable(state);
    lua_getfield(state, jit, "attach");
    for (int index = 0; index < EVENT_COUNT; index++) {
        if (luaL_loadbuffer(state, install, strlen(install), "=jitstat") != 0)
            lua_error(state);
        lua_pushvalue(state, original);
        lua_pushvalue(state, LUA_REGISTRYINDEX);
        lua_pushvalue(state, others);
        lua_pushinteger(state, index);
        lua_pushstring(state, events[index].name);
        lua_pushvalue(state, others);
        lua_pushinteger(state, index);
        lua_pushcclosure(state, on_event, 2);
        lua_call(state, 6, 0);
    }
    lua_pushcclosure(state, attach, 2);
    lua_setfield(state, jit, "attach");
    lua_settop(state, top);
}
