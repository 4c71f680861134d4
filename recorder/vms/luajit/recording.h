/* Connects one Lua state to the recorder, which is all that LuaJIT's profiler allows in a process.
 */
#ifndef LUAJIT_RECORDING_H
#define LUAJIT_RECORDING_H

#include <lua.h>

/* Follows this state into the trace that has just begun. If it cannot, it says why on stderr. */
void recording_begin(lua_State *state);

/* Call it before the trace ends. */
void recording_end(lua_State *state);

/* Records what is still held back, so that a mark can split the counts. */
void recording_settle(lua_State *state);

#endif
