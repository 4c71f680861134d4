/* Samples of the Lua stack and of the VM's state. */
#ifndef LUAJIT_SAMPLES_H
#define LUAJIT_SAMPLES_H

#include <lua.h>

#include "jitstat.h"

/* False in a Lua that has no such profiler, where nothing else here may be called. */
bool samples_are_possible(void);

/* Each of these flushes LuaJIT's traces. Call them on the thread that runs the state. */
void samples_start(lua_State *state);
void samples_stop(lua_State *state);

/* The same as samples_stop, once the state is closing and has stopped its profiler itself. */
void samples_abandon(void);

/* Whether something else has stopped the profiler, as closing the state does. */
bool samples_were_stopped(void);

jitstat_tier samples_trace_tier(void);

#endif
