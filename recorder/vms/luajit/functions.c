#include "recorder/vms/luajit/functions.h"

#include <string.h>

#include "recorder/vms/luajit/units.h"
#include "recorder/vms/luajit/vm.h"

static struct map functions;

static struct function *define(uint64_t key, const jitstat_method_info *info, bool has_lines) {
    struct function *function = map_add(&functions, key, sizeof *function);
    if (function)
        *function = (struct function){.method = jitstat_define_method_as(info),
                                      .name = has_lines ? info->name : "",
                                      .unit = has_lines ? info->unit : "",
                                      .has_lines = has_lines};
    return function;
}

static struct function *function_without_source(const char *unit, const char *name) {
    uint64_t key = mix_bytes(0, name, strlen(name));
    struct function *known = map_get(&functions, key).pointer;
    return known ? known : define(key, &(jitstat_method_info){.unit = unit, .name = name}, false);
}

/* A few built-in functions are bytecode too, but have no source. */
static bool is_built_in(const lua_Debug *about) {
    return strcmp(about->what, "C") == 0 || about->linedefined < 0;
}

/* The id is the last line, which tells apart most functions that start on one line. */
struct function *functions_find(const lua_Debug *about) {
    if (is_built_in(about))
        return function_without_source("", about->name ? about->name : "(C function)");
    const struct unit *unit = units_find(about);
    if (!unit)
        return function_without_source("(generated)", "(generated code)");
    uint32_t first = (uint32_t)about->linedefined;
    uint64_t last = (uint64_t)about->lastlinedefined;
    uint64_t key = mix(mix(mix(0, (uintptr_t)unit), first), last);
    struct function *known = map_get(&functions, key).pointer;
    if (known)
        return known;
    const char *name = first == 0 ? "(main chunk)" : map_get(&unit->function_names, first).pointer;
    return define(
        key,
        &(jitstat_method_info){
            .unit = unit->name, .id = last, .name = name ? name : "(anonymous)", .line = first},
        true);
}

struct function *functions_at(lua_State *state, int index) {
    lua_Debug about = {0};
    lua_pushvalue(state, index);
    lua_getinfo(state, ">S", &about);
    about.name = is_built_in(&about) ? vm_builtin_name(state, index) : NULL;
    return functions_find(&about);
}

struct function *functions_next(const struct map_slot **slot) {
    *slot = map_next(&functions, *slot);
    return *slot ? (*slot)->value.pointer : NULL;
}

jitstat_site functions_line(struct function *function, uint32_t line) {
    line = function->has_lines ? line : 0;
    jitstat_site site = {(uint32_t)map_get(&function->lines, line).number};
    if (site.index == 0) {
        site = jitstat_define_line(function->method, line);
        if (site.index != 0)
            map_put_number(&function->lines, line, site.index);
    }
    return site;
}

struct position functions_position(lua_State *state, int index, int pc) {
    struct position position = {.function = functions_at(state, index)};
    if (!position.function)
        return position;
    if (!position.function->has_lines) {
        position.site = functions_line(position.function, 0);
        return position;
    }
    struct instruction instruction = vm_instruction(state, index, pc);
    uint64_t key = mix_bytes((uint64_t)pc, instruction.name, strlen(instruction.name));
    struct position *known = map_get(&position.function->positions, key).pointer;
    if (known)
        return *known;
    position.line = vm_line(state, index, pc);
    position.site = jitstat_define_site(position.function->method, (uint32_t)pc, instruction.name,
                                        position.line);
    known = map_add(&position.function->positions, key, sizeof position);
    return known ? *known = position : position;
}
