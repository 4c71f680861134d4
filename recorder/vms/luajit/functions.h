/* Lua's functions as methods and sites. All closures of one piece of source are one function. */
#ifndef LUAJIT_FUNCTIONS_H
#define LUAJIT_FUNCTIONS_H

#include <lua.h>

#include "jitstat.h"
#include "recorder/vms/common/map.h"

struct function {
    jitstat_method method;
    const char *name; /* "" for one that is not written in Lua, as is its unit */
    const char *unit;
    bool has_lines;
    bool has_traces;        /* since the last flush */
    struct map lines;       /* sites, by line */
    struct map positions;   /* the lines and sites of bytecodes, by pc and opcode */
    struct map starts;      /* regions, by the pc at which a trace starts */
    struct region *regions; /* for these two, see blame.h */
    struct stitch *stitches;
};

/* These give NULL only if memory has run out. The first takes the answers of lua_getinfo to "S" and
 * "n", and the second an index into the Lua stack. */
struct function *functions_find(const lua_Debug *about);
struct function *functions_at(lua_State *state, int index);

/* The function after `slot`'s, or the first if that is NULL. It gives NULL after the last. */
struct function *functions_next(const struct map_slot **slot);

jitstat_site functions_line(struct function *function, uint32_t line);

/* One bytecode, of the function at that index of the Lua stack. */
struct position {
    struct function *function;
    uint32_t line;
    jitstat_site site;
};

struct position functions_position(lua_State *state, int index, int pc);

#endif
