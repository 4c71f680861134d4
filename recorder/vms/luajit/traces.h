/* Handlers for the events of LuaJIT's compiler. They are in C because a handler in Lua can stop the
 * profiler for good. */
#ifndef LUAJIT_TRACES_H
#define LUAJIT_TRACES_H

#include <lua.h>

/* Each takes the arguments of the event from the Lua stack, and leaves them there. */
void traces_on_event(lua_State *state);
void traces_on_exit(lua_State *state);

/* Forgets every trace, after a flush that was not the program's doing. */
void traces_forget(void);

#endif
