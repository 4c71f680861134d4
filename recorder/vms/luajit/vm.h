/* What LuaJIT tells of itself through jit.util and jit.vmdef. `function` is an index into the Lua
 * stack, counted from its bottom. Each call leaves that stack as it was. */
#ifndef LUAJIT_VM_H
#define LUAJIT_VM_H

#include <lua.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Loads those modules, and raises an error if it cannot. Call it before anything else here. */
void vm_open(lua_State *state);

/* Such as "LuaJIT 2.1.0-beta3". */
const char *vm_version(void);

struct instruction {
    char name[8]; /* such as FNEW; "" if there is no instruction */
    int target;   /* where it goes, if it is a jump */
};

struct instruction vm_instruction(lua_State *state, int function, int pc);

/* 0 if it is not known. */
uint32_t vm_line(lua_State *state, int function, int pc);

/* The name of a built-in function, such as string.gsub, or NULL for any other function. */
const char *vm_builtin_name(lua_State *state, int function);

/* Why a trace was aborted, in the words of -jv, given the indexes of the event's code and detail.
 */
void vm_abort_reason(lua_State *state, int code, int detail, char *reason, size_t capacity);

struct trace_facts {
    char link[16]; /* how the trace ends: loop, root, return, stitch, interpreter and so on */
    size_t code_bytes;
};

struct trace_facts vm_trace_facts(lua_State *state, int trace);

#endif
