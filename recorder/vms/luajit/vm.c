#include "recorder/vms/luajit/vm.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 6, JUMP_BIAS = 0x7fff };

/* References to copies of the two modules, which the program cannot then change. */
static int util;
static int definitions;
static char version[64];
static const char *opcode_names; /* of equal width; the module holds the text */
static size_t opcode_count;

static void push_module(lua_State *state, const char *name) {
    lua_getglobal(state, "require");
    lua_pushstring(state, name);
    lua_call(state, 1, 1);
    luaL_checktype(state, -1, LUA_TTABLE);
}

static int keep_copy_of(lua_State *state, const char *name) {
    push_module(state, name);
    lua_newtable(state);
    for (lua_pushnil(state); lua_next(state, -3);) {
        lua_pushvalue(state, -2);
        lua_insert(state, -2);
        lua_rawset(state, -4);
    }
    lua_remove(state, -2);
    return luaL_ref(state, LUA_REGISTRYINDEX);
}

static void push_member(lua_State *state, int module, const char *name) {
    lua_rawgeti(state, LUA_REGISTRYINDEX, module);
    lua_getfield(state, -1, name);
    lua_remove(state, -2);
}

void vm_open(lua_State *state) {
    push_module(state, "jit");
    lua_getfield(state, -1, "version");
    snprintf(version, sizeof version, "%s", luaL_checkstring(state, -1));
    lua_pop(state, 2);
    util = keep_copy_of(state, "jit.util");
    definitions = keep_copy_of(state, "jit.vmdef");
    push_member(state, definitions, "bcnames");
    opcode_names = luaL_checkstring(state, -1);
    opcode_count = strlen(opcode_names) / NAME_WIDTH;
    lua_pop(state, 1);
}

const char *vm_version(void) {
    return version;
}

static void push_about_function(lua_State *state, const char *question, int function, int pc) {
    push_member(state, util, question);
    lua_pushvalue(state, function);
    lua_pushinteger(state, pc);
    lua_call(state, 2, 1);
}

static void copy_opcode_name(size_t opcode, char name[NAME_WIDTH + 1]) {
    size_t size = 0;
    for (const char *letter = opcode_names + opcode * NAME_WIDTH;
         opcode < opcode_count && size < NAME_WIDTH && *letter != ' '; letter++)
        name[size++] = *letter;
    name[size] = '\0';
}

struct instruction vm_instruction(lua_State *state, int function, int pc) {
    struct instruction instruction = {0};
    if (lua_iscfunction(state, function))
        return instruction;
    push_about_function(state, "funcbc", function, pc);
    if (lua_isnumber(state, -1)) {
        uint32_t word = (uint32_t)lua_tointeger(state, -1);
        copy_opcode_name(word & 0xff, instruction.name);
        instruction.target = pc + (int)(word >> 16) - JUMP_BIAS;
    }
    lua_pop(state, 1);
    return instruction;
}

static lua_Integer fact_of(lua_State *state, int function, int pc, const char *field) {
    push_about_function(state, "funcinfo", function, pc);
    lua_getfield(state, -1, field);
    lua_Integer fact = lua_tointeger(state, -1);
    lua_pop(state, 2);
    return fact;
}

uint32_t vm_line(lua_State *state, int function, int pc) {
    lua_Integer line = fact_of(state, function, pc, "currentline");
    return line > 0 ? (uint32_t)line : 0;
}

/* The text lasts, because the module's table holds it. */
static const char *listed_text(lua_State *state, const char *list, int index) {
    push_member(state, definitions, list);
    lua_rawgeti(state, -1, index);
    const char *text = lua_tostring(state, -1);
    lua_pop(state, 2);
    return text;
}

const char *vm_builtin_name(lua_State *state, int function) {
    int id = (int)fact_of(state, function, 0, "ffid");
    return id > 1 ? listed_text(state, "ffnames", id) : NULL; /* 0 is Lua, and 1 is C */
}

/* The detail of a bytecode is its number, which only newer builds of -jv turn into a name. */
void vm_abort_reason(lua_State *state, int code, int detail, char *reason, size_t capacity) {
    const char *form = lua_type(state, code) == LUA_TNUMBER
                           ? listed_text(state, "traceerr", (int)lua_tointeger(state, code))
                           : NULL;
    if (!form) {
        snprintf(reason, capacity, "error thrown during recording");
        return;
    }
    char opcode[NAME_WIDTH + 1];
    const char *word = "";
    lua_pushvalue(state, detail); /* reading a number as text changes it */
    if (strstr(form, "bytecode %")) {
        copy_opcode_name((size_t)lua_tointeger(state, detail), opcode);
        word = opcode;
    } else if (strchr(form, '%')) {
        word = lua_isfunction(state, -1) ? vm_builtin_name(state, detail) : lua_tostring(state, -1);
    }
    snprintf(reason, capacity, "%.*s%s", (int)strcspn(form, "%"), form, word ? word : "(?)");
    lua_pop(state, 1);
}

static void push_about_trace(lua_State *state, const char *question, int trace) {
    push_member(state, util, question);
    lua_pushinteger(state, trace);
    lua_call(state, 1, 1);
}

struct trace_facts vm_trace_facts(lua_State *state, int trace) {
    struct trace_facts facts = {0};
    int top = lua_gettop(state);
    push_about_trace(state, "tracemc", trace);
    facts.code_bytes = lua_objlen(state, -1);
    push_about_trace(state, "traceinfo", trace);
    if (lua_istable(state, -1)) {
        lua_getfield(state, -1, "linktype");
        snprintf(facts.link, sizeof facts.link, "%s", luaL_optstring(state, -1, ""));
    }
    lua_settop(state, top);
    return facts;
}
