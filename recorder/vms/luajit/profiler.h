/* LuaJIT's own profiler, which alone can bring the VM to a point where its stack can be read. */
#ifndef LUAJIT_PROFILER_H
#define LUAJIT_PROFILER_H

#include <luajit.h>
#include <stdbool.h>

/* False in a Lua that has none, where nothing else here may be called. */
bool profiler_exists(void);

/* Each of these flushes LuaJIT's traces. The first gives NULL, or a sentence that says why not. */
const char *profiler_start(lua_State *state, luaJIT_profile_callback callback);
void profiler_stop(lua_State *state);

/* Whether it has been stopped or taken over, as by -jp or by closing the state. Ask at each flush,
 * which both of those cause. Safe in a signal handler. */
bool profiler_was_stopped(void);

/* Makes the VM call back from its next bytecode. For a signal handler on the VM's thread, unless
 * the profiler was stopped. */
void profiler_ask(void);

#endif
