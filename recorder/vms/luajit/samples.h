/* Samples of the Lua stack and of the VM's state. */
#ifndef LUAJIT_SAMPLES_H
#define LUAJIT_SAMPLES_H

#include <lua.h>

#include "jitstat.h"

/* Each of these flushes LuaJIT's traces. Call them on the thread that runs the state. */
void samples_start(lua_State *state);
void samples_stop(lua_State *state);

/* The same as samples_stop, once the state is closing and has stopped its profiler itself. */
void samples_abandon(void);

jitstat_tier samples_trace_tier(void);

#endif
