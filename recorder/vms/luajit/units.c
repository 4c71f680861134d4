#include "recorder/vms/luajit/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "jitstat.h"
#include "recorder/vms/luajit/names.h"

/* LuaJIT does not say when code dies, so a program that generates it without end needs a limit. */
enum { MOST_GENERATED = 1024, MOST_ADDRESSES = 1 << 14 };

static struct map by_content;
static struct map by_address; /* of Lua's string, which another may take once it is collected */
static size_t generated;

static bool is_library(const char *path) {
    return strstr(path, "/share/lua/") || strstr(path, "/share/luajit") || strstr(path, "/lualib/");
}

static void read_names(struct unit *unit, FILE *source) {
    if (!source)
        return;
    names_read(source, &unit->function_names);
    fclose(source);
}

/* Reading anything but a plain file, such as /dev/stdin, could take the program's input. */
static bool is_file(const char *source) {
    struct stat status;
    return source[0] == '@' && stat(source + 1, &status) == 0 && S_ISREG(status.st_mode);
}

static void describe(struct unit *unit, const lua_Debug *about, uint64_t digest) {
    size_t size = strlen(unit->source);
    if (unit->source[0] == '@' || unit->source[0] == '=') {
        unit->name = unit->source + 1;
    } else if (asprintf(&unit->name, "%s #%04x", about->short_src, (unsigned)(digest >> 48)) < 0) {
        unit->name = unit->source;
    } else {
        jitstat_set_source(unit->name, unit->source, size);
        read_names(unit, fmemopen(unit->source, size, "r"));
    }
    if (is_library(unit->name))
        jitstat_set_library(unit->name);
}

static struct unit *unit_with_content(const lua_Debug *about) {
    uint64_t digest = mix_bytes(0, about->source, strlen(about->source));
    struct unit *unit = map_get(&by_content, digest).pointer;
    if (unit)
        return unit;
    bool has_file = is_file(about->source);
    char *source = has_file || generated++ < MOST_GENERATED ? strdup(about->source) : NULL;
    unit = source ? map_add(&by_content, digest, sizeof *unit) : NULL;
    if (!unit) {
        free(source);
        return NULL;
    }
    unit->source = source;
    describe(unit, about, digest);
    if (has_file)
        read_names(unit, fopen(unit->name, "re"));
    return unit;
}

const struct unit *units_find(const lua_Debug *about) {
    struct unit *unit = map_get(&by_address, (uintptr_t)about->source).pointer;
    if (unit && strcmp(unit->source, about->source) == 0)
        return unit;
    unit = unit_with_content(about);
    if (by_address.count >= MOST_ADDRESSES)
        map_clear(&by_address, NULL);
    if (unit)
        map_put_pointer(&by_address, (uintptr_t)about->source, unit);
    return unit;
}
