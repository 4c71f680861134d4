/* What LuaJIT is in the middle of. Its profiler does not call back from there, and would give that
 * time to whatever runs next. */
#ifndef LUAJIT_HOOK_FLAGS_H
#define LUAJIT_HOOK_FLAGS_H

#include <lua.h>

enum { IN_EVENT_HANDLER = 0x20, IN_FINALIZER = 0x40 };

/* Unless `state` is the main coroutine, the flags are not found and always read 0. */
void hook_flags_find(lua_State *state);

/* Safe in a signal handler, while that state is open. */
unsigned hook_flags(void);

#endif
