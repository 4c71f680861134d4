#include "viewer/vms/v8/scripts.h"

#include <inttypes.h>

#include "viewer/base/order.h"
#include "viewer/base/text.h"
#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/source_map.h"

enum { MOST_SEARCHED_COLUMNS = 4096 };

struct script {
    char *logged; /* its name, as the log escapes it */
    char *path;
    GString *text;          /* NULL for Node's own */
    GArray *line_starts;    /* of uint32_t, from the second line on */
    GArray *line_bytes;     /* of size_t: the same lines as offsets in `text` */
    GArray *v8_line_starts; /* the same, where CR, U+2028 and U+2029 end lines too */
    const char *unit;       /* NULL until it is in the trace */
    bool was_searched;      /* for a source map */
    struct source_map *map;
};

struct scripts {
    struct output *output;
    GPtrArray *all_scripts;
    GPtrArray *all_functions;
    GHashTable *by_id;
    GHashTable *by_address;
    GHashTable *units; /* each that is in the trace, to the fingerprint of its text */
    GHashTable *sites; /* by function and position */
    GHashTable *by_url;
    GHashTable *by_name; /* functions that have no address */
};

struct source_position {
    const char *unit;
    uint32_t line;
    uint32_t column;
};

static void free_script(gpointer data) {
    struct script *script = data;
    g_free(script->logged);
    g_free(script->path);
    if (script->text)
        g_string_free(script->text, true);
    g_array_unref(script->line_starts);
    g_array_unref(script->line_bytes);
    g_array_unref(script->v8_line_starts);
    g_clear_pointer(&script->map, source_map_free);
    g_free(script);
}

static void free_function(gpointer data) {
    struct function *function = data;
    g_free(function->logged);
    g_clear_pointer(&function->megamorphic, g_ptr_array_unref);
    g_free(function);
}

struct scripts *scripts_new(struct output *output) {
    struct scripts *scripts = g_new(struct scripts, 1);
    *scripts = (struct scripts){output,
                                g_ptr_array_new_with_free_func(free_script),
                                g_ptr_array_new_with_free_func(free_function),
                                number_table_new(NULL),
                                number_table_new(NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                number_table_new(NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return scripts;
}

void scripts_free(struct scripts *scripts) {
    g_ptr_array_unref(scripts->all_scripts);
    g_ptr_array_unref(scripts->all_functions);
    g_hash_table_unref(scripts->by_id);
    g_hash_table_unref(scripts->by_address);
    g_hash_table_unref(scripts->units);
    g_hash_table_unref(scripts->sites);
    g_hash_table_unref(scripts->by_url);
    g_hash_table_unref(scripts->by_name);
    g_free(scripts);
}

/* Node's own modules and ours. Their text is left out of the trace. */
static bool is_built_in(const char *path) {
    return g_str_has_prefix(path, "node:") || g_str_has_prefix(path, "jitstat:");
}

bool function_is_built_in(const struct function *function) {
    return !function || !function->script || is_built_in(function->script->path);
}

bool function_works_for_us(const struct function *function) {
    return (strstr(function->logged, V8_PRELOAD) || strstr(function->logged, " jitstat:")) &&
           !g_str_has_prefix(function->logged, "spawn");
}

/* Deno's and Bun's own modules have schemes too, and Deno fetches packages by URL. */
bool is_library(const char *path) {
    return is_built_in(path) ||
           fits_any("*/node_modules/*|*/share/nodejs/*|ext:*|bun:*|internal:*|npm:*|jsr:*|"
                    "https://jsr.io/*|https://deno.land/*|chrome-extension:*",
                    path);
}

static char *path_of_script(struct trace_text logged) {
    g_autofree char *name = unescaped(logged);
    if (g_str_has_suffix(name, "/" V8_PRELOAD))
        return g_strdup("jitstat:preload");
    return strcmp(name, "<unknown>") == 0 ? g_strdup("") : path_of_url(name);
}

/* Positions count UTF-16 units, so a character of four bytes is two. */
static void find_lines(struct script *script) {
    const unsigned char *text = (const unsigned char *)script->text->str;
    uint32_t position = 0;
    for (size_t i = 0; i < script->text->len; i++) {
        position += (text[i] >> 6 != 2) + (text[i] >= 0xf0);
        if (text[i] > '\r' && text[i] != 0xe2)
            continue;
        if (text[i] == '\n') {
            g_array_append_val(script->line_starts, position);
            g_array_append_vals(script->line_bytes, &(size_t){i + 1}, 1);
        }
        if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n') ||
            (text[i] == 0xe2 && text[i + 1] == 0x80 && (text[i + 2] | 1) == 0xa9))
            g_array_append_val(script->v8_line_starts, position);
    }
}

static struct script *new_script(struct scripts *scripts, struct trace_text name, GString *text) {
    struct script *script = g_new0(struct script, 1);
    script->logged = g_strndup(name.data, name.size);
    script->path = path_of_script(name);
    script->text = text;
    script->line_starts = g_array_new(false, false, sizeof(uint32_t));
    script->v8_line_starts = g_array_new(false, false, sizeof(uint32_t));
    script->line_bytes = g_array_new(false, false, sizeof(size_t));
    find_lines(script);
    if (is_built_in(script->path))
        g_string_free(g_steal_pointer(&script->text), true);
    g_ptr_array_add(scripts->all_scripts, script);
    return script;
}

void scripts_add(struct scripts *scripts, uint64_t id, struct trace_text name,
                 struct trace_text escaped) {
    GString *text = g_string_new(NULL);
    append_unescaped(text, escaped);
    g_hash_table_insert(scripts->by_id, number_key(id), new_script(scripts, name, text));
}

struct script *scripts_read_file(struct scripts *scripts, struct trace_text url) {
    g_autofree char *key = g_strndup(url.data, url.size);
    gpointer script = NULL;
    if (g_hash_table_lookup_extended(scripts->by_url, key, NULL, &script))
        return script;
    g_autofree char *path = path_of_script(url);
    g_autofree char *text = g_path_is_absolute(path) ? read_source_file(path) : NULL;
    script = text ? new_script(scripts, url, g_string_new(text)) : NULL;
    g_hash_table_insert(scripts->by_url, g_steal_pointer(&key), script);
    return script;
}

struct script *scripts_find(struct scripts *scripts, uint64_t id) {
    return g_hash_table_lookup(scripts->by_id, number_key(id));
}

struct function *function_at(struct scripts *scripts, uint64_t address) {
    return g_hash_table_lookup(scripts->by_address, number_key(address));
}

static struct function *new_function(struct scripts *scripts, struct trace_text name) {
    struct function *function = g_new0(struct function, 1);
    function->logged = g_strndup(name.data, name.size);
    function->number = scripts->all_functions->len;
    g_ptr_array_add(scripts->all_functions, function);
    return function;
}

/* The position at which a line starts, counting from 0 as V8 counts lines. */
static uint32_t start_of_line(const struct script *script, uint32_t line) {
    line = MIN(line, script->v8_line_starts->len);
    return line > 0 ? g_array_index(script->v8_line_starts, uint32_t, line - 1) : 0;
}

struct function *function_called(struct scripts *scripts, struct call_frame call) {
    struct trace_text file = call.script ? trace_text_of(call.script->logged) : call.url;
    g_autofree char *name =
        g_strdup_printf("%.*s %.*s:%u:%u", (int)call.name.size, call.name.data, (int)file.size,
                        file.data, call.line + 1, call.column + 1);
    struct function *function = g_hash_table_lookup(scripts->by_name, name);
    if (function && function->script == call.script)
        return function;
    function = new_function(scripts, (struct trace_text){name, strlen(name)});
    function->name_size = trace_known(strnlen(call.name.data, call.name.size));
    function->script = call.script;
    function->start = call.script ? start_of_line(call.script, call.line) + call.column : 0;
    g_hash_table_replace(scripts->by_name, g_steal_pointer(&name), function);
    return function;
}

struct function *function_logged(struct scripts *scripts, uint64_t address,
                                 struct trace_text name) {
    struct function *function = function_at(scripts, address);
    if (function && text_is(name, function->logged))
        return function;
    function = new_function(scripts, name);
    g_hash_table_insert(scripts->by_address, number_key(address), function);
    return function;
}

void function_move(struct scripts *scripts, uint64_t from, uint64_t to) {
    gpointer function = NULL;
    if (g_hash_table_steal_extended(scripts->by_address, number_key(from), NULL, &function))
        g_hash_table_insert(scripts->by_address, number_key(to), function);
    else
        g_hash_table_remove(scripts->by_address, number_key(to));
}

/* Enough to tell two scripts of one name apart, without hashing megabytes. */
static uint32_t fingerprint_of(struct trace_text text) {
    size_t end = MIN(text.size, 4096);
    uint64_t digest = trace_digest(TRACE_EMPTY_DIGEST + text.size, text.data, end);
    return (uint32_t)(trace_digest(digest, text.data + text.size - end, end) >> 32);
}

/* Puts a file in the trace, once. Code with no name, or with the name of other code, is named by
 * its text, so that it has the same unit in every run. */
static const char *define_unit(struct scripts *scripts, const char *path, struct trace_text text,
                               bool is_ignored) {
    gpointer fingerprint = number_key(fingerprint_of(text));
    gpointer unit = NULL;
    gpointer known = NULL;
    bool is_taken = g_hash_table_lookup_extended(scripts->units, path, &unit, &known);
    if (is_taken && (known == fingerprint || text.size == 0))
        return unit;
    g_autofree char *name = *path && !is_taken
                                ? g_strdup(path)
                                : g_strdup_printf("%s<%s%08" PRIx32 ">", path, *path ? "" : "eval ",
                                                  fingerprint_of(text));
    if (g_hash_table_lookup_extended(scripts->units, name, &unit, NULL))
        return unit;
    output_source(scripts->output,
                  (struct trace_source){.unit = trace_text_of(name),
                                        .flags = is_ignored || is_library(path) ? TRACE_LIBRARY : 0,
                                        .text = text});
    g_hash_table_insert(scripts->units, name, fingerprint);
    return g_steal_pointer(&name);
}

static struct trace_text text_of(const struct script *script) {
    return script->text ? (struct trace_text){script->text->str, script->text->len}
                        : trace_text_of("");
}

static const char *unit_of_script(struct scripts *scripts, struct script *script) {
    if (!script->unit)
        script->unit = define_unit(scripts, script->path, text_of(script), false);
    return script->unit;
}

static const char *unit_of_original(struct scripts *scripts, struct original_file *file) {
    if (file->unit)
        return file->unit;
    g_autofree char *text =
        file->text ? g_steal_pointer(&file->text) : read_source_file(file->path);
    return file->unit = define_unit(scripts, file->path,
                                    (struct trace_text){text ? text : "", text ? strlen(text) : 0},
                                    file->is_ignored);
}

/* The line and column in the script itself, from 0. */
static struct source_position line_and_column(const GArray *line_starts, uint32_t position) {
    const uint32_t *starts = (const uint32_t *)(const void *)line_starts->data;
    FIND_FIRST(line, line_starts->len, starts[line] <= position);
    return (struct source_position){NULL, line, position - (line > 0 ? starts[line - 1] : 0)};
}

static struct original_position original_of(struct script *script, uint32_t position) {
    struct source_position at = line_and_column(script->v8_line_starts, position);
    if (!script->was_searched)
        script->map = source_map_of(script->path, text_of(script));
    script->was_searched = true;
    return script->map ? source_map_find(script->map, at.line, at.column)
                       : (struct original_position){0};
}

static struct source_position position_of(struct scripts *scripts, struct script *script,
                                          uint32_t position) {
    struct source_position at = line_and_column(script->line_starts, position);
    struct original_position original = original_of(script, position);
    if (original.file)
        return (struct source_position){unit_of_original(scripts, original.file), original.line + 1,
                                        original.column + 1};
    return (struct source_position){unit_of_script(scripts, script), at.line + 1, at.column + 1};
}

bool script_has_word(const struct script *script, uint32_t position, struct trace_text word) {
    struct source_position at = line_and_column(script->line_starts, position);
    if (!script->text || word.size == 0 || at.column > MOST_SEARCHED_COLUMNS)
        return false;
    const char *text = script->text->str +
                       (at.line > 0 ? g_array_index(script->line_bytes, size_t, at.line - 1) : 0);
    for (uint32_t column = 0; *text && (column < at.column || (*text & 0xc0) == 0x80); text++)
        column += ((*text & 0xc0) != 0x80) + ((unsigned char)*text >= 0xf0);
    return strncmp(text, word.data, word.size) == 0 && !g_ascii_isalnum(text[word.size]) &&
           text[word.size] != '_';
}

uint32_t script_line(const struct script *script, uint32_t position) {
    return line_and_column(script->line_starts, position).line;
}

/* Takes ":LINE:COLUMN" off the end. */
static bool take_position(struct trace_text *text, struct source_position *at) {
    const char *second = memrchr(text->data, ':', text->size);
    const char *first = second ? memrchr(text->data, ':', (size_t)(second - text->data)) : NULL;
    uint64_t line = 0;
    uint64_t column = 0;
    if (!first || !match(text_after(*text, (size_t)(first - text->data)), ":%u:%u", &line, &column))
        return false;
    text->size = (size_t)(first - text->data);
    *at = (struct source_position){NULL, (uint32_t)line, (uint32_t)column};
    return true;
}

bool has_position(struct trace_text logged) {
    return take_position(&logged, &(struct source_position){0});
}

/* Both a function's name and its file may hold spaces. Returns the name's size. */
static size_t find_end_of_name(struct trace_text both, const struct script *script) {
    static const char *const starts[] = {" /", " file:", " node:"};
    size_t file = script ? strlen(script->logged) : 0;
    if (script && both.size > file && text_is(text_after(both, both.size - file), script->logged))
        return both.size - file - 1;
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        const char *start = memmem(both.data, both.size, starts[i], strlen(starts[i]));
        if (start)
            return (size_t)(start - both.data);
    }
    const char *space = memrchr(both.data, ' ', both.size);
    return space ? (size_t)(space - both.data) : both.size;
}

static struct trace_entry *define_method(struct scripts *scripts, struct trace_text name,
                                         struct source_position at, struct trace_optional id) {
    struct trace_method method = {
        .unit = trace_text_of(at.unit), .id = id, .name = name, .line = at.line};
    method.name.size = MIN(name.size, TRACE_MAX_NAME);
    return output_define_in(scripts->output, &scripts->output->catalog,
                            &(struct trace_event){.kind = TRACE_METHOD, .method = method});
}

static const char *unit_without_text(struct scripts *scripts, struct trace_text logged) {
    g_autofree char *path = path_of_script(logged);
    return define_unit(scripts, path, trace_text_of(""), false);
}

/* A function starts just after its name, which a minifier's map gives back. */
static struct trace_text readable_name(const struct function *function, struct trace_text name) {
    if (name.size == 0)
        return trace_text_of(g_str_has_suffix(function->logged, ":1:1") ? "(top level)"
                                                                        : "(anonymous)");
    if (!function->script || name.size > function->start)
        return name;
    const char *original =
        original_of(function->script, function->start - (uint32_t)name.size).name;
    return original ? trace_text_of(original) : name;
}

/* Its id is its column, which tells apart functions of one name on one line. */
const struct trace_entry *function_method(struct scripts *scripts, struct function *function) {
    if (function->own)
        return function->own;
    struct trace_text both = {function->logged, strlen(function->logged)};
    struct source_position at = {"(WebAssembly)", 0, 0};
    g_autofree char *wasm_name = has_position(both) ? NULL : unescaped(both);
    struct trace_text name = wasm_name ? trace_text_of(wasm_name) : both;
    if (take_position(&both, &at)) {
        name.size = function->name_size.known ? function->name_size.value
                                              : find_end_of_name(both, function->script);
        if (function->script)
            at = position_of(scripts, function->script, function->start);
        else
            at.unit = unit_without_text(scripts, text_after(both, MIN(name.size + 1, both.size)));
    }
    struct trace_optional id = {at.column, at.column > 0};
    return function->own = define_method(scripts, readable_name(function, name), at, id);
}

static struct trace_entry *define_site(struct scripts *scripts, uint32_t method,
                                       struct source_position at) {
    struct trace_site site = {.method = method, .line = at.line, .column = at.column};
    return output_define_in(scripts->output, &scripts->output->catalog,
                            &(struct trace_event){.kind = TRACE_SITE, .site = site});
}

/* A bundle's function may hold code from several files. It has a method in each. */
static struct trace_entry *new_site(struct scripts *scripts, struct function *function,
                                    uint32_t position) {
    const struct trace_event *own = &function_method(scripts, function)->event;
    if (!function->script || position == NO_POSITION)
        return define_site(scripts, own->ref, (struct source_position){0});
    struct source_position at = position_of(scripts, function->script, position);
    if (!own->method.unit.data || text_is(own->method.unit, at.unit))
        return define_site(scripts, own->ref, at);
    struct trace_entry *part = define_method(
        scripts, own->method.name, (struct source_position){.unit = at.unit}, own->method.id);
    return define_site(scripts, part->event.ref, at);
}

struct trace_entry *function_site(struct scripts *scripts, struct function *function,
                                  uint32_t position) {
    gpointer key = number_key((uint64_t)function->number << 32 | position);
    struct trace_entry *site = g_hash_table_lookup(scripts->sites, key);
    if (!site)
        g_hash_table_insert(scripts->sites, key, site = new_site(scripts, function, position));
    return site;
}

/* A line says nothing more than the function's start if that is on it, as in a minified bundle. A
 * source map may have nothing for a line's indentation, so the line's last character is asked for.
 */
struct trace_entry *function_line_site(struct scripts *scripts, struct function *function,
                                       uint32_t line) {
    const struct script *script = function->script;
    if (!script || line == 0)
        return define_site(scripts, function_method(scripts, function)->event.ref,
                           (struct source_position){.line = line});
    uint32_t start = start_of_line(script, line - 1);
    uint32_t next = start_of_line(script, line);
    uint32_t position = start <= function->start ? function->start : MAX(next, start + 1) - 1;
    const struct trace_site *site = &function_site(scripts, function, position)->event.site;
    return define_site(scripts, site->method, (struct source_position){.line = site->line});
}

struct trace_entry *site_at_position(struct scripts *scripts, struct trace_text logged) {
    struct source_position at = {0};
    if (!take_position(&logged, &at))
        return define_site(scripts, 0, at);
    struct trace_entry *method =
        define_method(scripts, trace_text_of("(not named in the log)"),
                      (struct source_position){.unit = unit_without_text(scripts, logged)},
                      (struct trace_optional){0});
    return define_site(scripts, method->event.ref, at);
}
