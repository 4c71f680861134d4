/* The names of the C and C++ functions in a process, read from the files that it had loaded. */
#ifndef VIEWER_VMS_V8_SYMBOLS_H
#define VIEWER_VMS_V8_SYMBOLS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/* The file's code lay from `start` to `end`, which is `bias` above the addresses in the file. */
void symbols_add_module(struct symbols *symbols, const char *path, uint64_t bias, uint64_t start,
                        uint64_t end);

struct symbol {
    const char *name; /* as the linker has it; NULL if it is not known */
    const char *module;
};

struct symbol symbol_at(struct symbols *symbols, uint64_t address);

/* Such as "node::fs::Read", without arguments. Free it. */
char *symbol_readable(const char *name);

#endif
