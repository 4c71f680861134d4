/* V8's scripts and functions, and how a position in one becomes a method and a site of the trace.
 *
 * A position is a count of UTF-16 units from the start of a script. Nothing is defined in the trace
 * until a position in it is asked for, because most of what V8 logs never matters. */
#ifndef VIEWER_VMS_V8_SCRIPTS_H
#define VIEWER_VMS_V8_SCRIPTS_H

#include "viewer/import/output.h"

/* The name under which Node loads preload.js. It stays CommonJS even inside a package of modules.
 */
#define V8_PRELOAD "jitstat-preload.cjs"

#define NO_POSITION UINT32_MAX

struct function {
    char *logged;          /* "NAME FILE:LINE:COLUMN" */
    struct script *script; /* NULL until the log says */
    uint32_t start;
    struct trace_optional name_size;
    uint32_t number;               /* tells it from every other function */
    const struct trace_entry *own; /* its method, once that is defined */
    struct code *bytecode;
    GPtrArray *megamorphic; /* of struct cache; NULL if it has none */
};

struct scripts;

struct scripts *scripts_new(struct output *output);
void scripts_free(struct scripts *scripts);

/* Both texts are as the log escapes them. */
void scripts_add(struct scripts *scripts, uint64_t id, struct trace_text name,
                 struct trace_text escaped);
struct script *scripts_find(struct scripts *scripts, uint64_t id);

bool script_has_word(const struct script *script, uint32_t position, struct trace_text word);
uint32_t script_line(const struct script *script, uint32_t position);

/* The script that is now in the file with this path or URL, or NULL if there is none. */
struct script *scripts_read_file(struct scripts *scripts, struct trace_text url);

/* A function as V8's profilers describe it. The line and column are of its start, and count from 0.
 */
struct call_frame {
    struct script *script; /* may be NULL */
    struct trace_text url; /* as the log would escape it */
    struct trace_text name;
    uint32_t line;
    uint32_t column;
};

struct function *function_called(struct scripts *scripts, struct call_frame call);

/* A function is known by an address, which V8 may move or use again. */
struct function *function_logged(struct scripts *scripts, uint64_t address, struct trace_text name);
struct function *function_at(struct scripts *scripts, uint64_t address);
void function_move(struct scripts *scripts, uint64_t from, uint64_t to);

/* Whether it is Node's own, which no user can change. */
bool function_is_built_in(const struct function *function);

/* Whether it is preload.js at its own work, and not passing a call of the program's on. */
bool function_works_for_us(const struct function *function);
bool is_library(const char *path);

/* Whether a logged name ends with a line and a column. WebAssembly's do not. */
bool has_position(struct trace_text logged);

const struct trace_entry *function_method(struct scripts *scripts, struct function *function);

/* The site has no line if the position is NO_POSITION. */
struct trace_entry *function_site(struct scripts *scripts, struct function *function,
                                  uint32_t position);

/* For a line of the script, from 1, with no column. */
struct trace_entry *function_line_site(struct scripts *scripts, struct function *function,
                                       uint32_t line);

/* For code that the log does not describe. `logged` is "FILE:LINE:COLUMN". */
struct trace_entry *site_at_position(struct scripts *scripts, struct trace_text logged);

#endif
