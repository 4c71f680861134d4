/* The files and strings that Lua code was loaded from. */
#ifndef LUAJIT_UNITS_H
#define LUAJIT_UNITS_H

#include <lua.h>

#include "recorder/vms/common/map.h"

struct unit {
    char *source; /* Lua's chunk name: @file, =name, or the code itself */
    char *name;
    struct map function_names; /* by first line */
};

/* The unit of a function for which lua_getinfo has answered "S". NULL for code that was generated
 * after many other units, which is counted as one, or if memory has run out. */
const struct unit *units_find(const lua_Debug *about);

#endif
