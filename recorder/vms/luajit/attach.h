/* Listens to LuaJIT's compiler. LuaJIT keeps one handler for each event, so this passes each event
 * on to any other that wants it, such as -jv. */
#ifndef LUAJIT_ATTACH_H
#define LUAJIT_ATTACH_H

#include <lua.h>
#include <stdbool.h>

/* Once for each Lua state. It may raise an error. */
void attach_install(lua_State *state);

/* While this is off, events are only passed on. */
void attach_set_listening(bool is_on);

#endif
