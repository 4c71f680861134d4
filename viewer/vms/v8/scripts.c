#include "viewer/vms/v8/scripts.h"

#include <inttypes.h>

#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/log.h"
#include "viewer/vms/v8/source_map.h"

struct script {
    char *logged; /* its name, as the log escapes it */
    char *path;
    GString *text;       /* until it is in the trace */
    GArray *line_starts; /* of uint32_t, from the second line on */
    const char *unit;    /* NULL until it is in the trace */
    bool was_searched;   /* for a source map */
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
};

struct place {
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
                                number_table_new(NULL)};
    return scripts;
}

void scripts_free(struct scripts *scripts) {
    g_ptr_array_unref(scripts->all_scripts);
    g_ptr_array_unref(scripts->all_functions);
    g_hash_table_unref(scripts->by_id);
    g_hash_table_unref(scripts->by_address);
    g_hash_table_unref(scripts->units);
    g_hash_table_unref(scripts->sites);
    g_free(scripts);
}

/* Node's own modules and ours. Their text is left out of the trace. */
static bool is_built_in(const char *path) {
    return g_str_has_prefix(path, "node:") || g_str_has_prefix(path, "jitstat:");
}

bool function_is_built_in(const struct function *function) {
    return !function || !function->script || is_built_in(function->script->path);
}

static bool is_library(const char *path) {
    return is_built_in(path) || strstr(path, "/node_modules/") || strstr(path, "/share/nodejs/");
}

static char *path_of_script(struct trace_text logged) {
    g_autofree char *name = unescaped(logged);
    if (g_str_has_suffix(name, "/" V8_PRELOAD))
        return g_strdup("jitstat:preload");
    return strcmp(name, "<unknown>") == 0 ? g_strdup("") : path_of_url(name);
}

void scripts_add(struct scripts *scripts, uint64_t id, struct trace_text name,
                 struct trace_text text) {
    struct script *script = g_new0(struct script, 1);
    script->logged = g_strndup(name.data, name.size);
    script->path = path_of_script(name);
    script->text = g_string_new(NULL);
    script->line_starts = g_array_new(false, false, sizeof(uint32_t));
    append_unescaped(script->text, text, script->line_starts);
    if (is_built_in(script->path))
        g_string_free(g_steal_pointer(&script->text), true);
    g_ptr_array_add(scripts->all_scripts, script);
    g_hash_table_insert(scripts->by_id, number_key(id), script);
}

struct script *scripts_find(struct scripts *scripts, uint64_t id) {
    return g_hash_table_lookup(scripts->by_id, number_key(id));
}

struct function *function_at(struct scripts *scripts, uint64_t address) {
    return g_hash_table_lookup(scripts->by_address, number_key(address));
}

struct function *function_logged(struct scripts *scripts, uint64_t address,
                                 struct trace_text name) {
    struct function *function = function_at(scripts, address);
    if (function && text_is(name, function->logged))
        return function;
    function = g_new0(struct function, 1);
    function->logged = g_strndup(name.data, name.size);
    function->number = scripts->all_functions->len;
    g_ptr_array_add(scripts->all_functions, function);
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
static const char *define_unit(struct scripts *scripts, const char *path, struct trace_text text) {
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
                                        .flags = is_library(path) ? TRACE_LIBRARY : 0,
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
        script->unit = define_unit(scripts, script->path, text_of(script));
    if (script->text)
        g_string_free(g_steal_pointer(&script->text), true);
    return script->unit;
}

static const char *unit_of_original(struct scripts *scripts, struct original_file *file) {
    if (file->unit)
        return file->unit;
    g_autofree char *text =
        file->text ? g_steal_pointer(&file->text) : read_source_file(file->path);
    return file->unit = define_unit(scripts, file->path,
                                    (struct trace_text){text ? text : "", text ? strlen(text) : 0});
}

/* The line and column in the script itself, from 0. */
static struct place generated_place(struct script *script, uint32_t position) {
    const uint32_t *starts = (const uint32_t *)(const void *)script->line_starts->data;
    guint line = 0;
    for (guint high = script->line_starts->len; line < high;) {
        guint middle = line + (high - line) / 2;
        if (starts[middle] <= position)
            line = middle + 1;
        else
            high = middle;
    }
    return (struct place){NULL, line, position - (line > 0 ? starts[line - 1] : 0)};
}

static struct original_place original_of(struct script *script, struct place place) {
    if (!script->was_searched)
        script->map = source_map_of(script->path, text_of(script));
    script->was_searched = true;
    return script->map ? source_map_find(script->map, place.line, place.column)
                       : (struct original_place){0};
}

static struct place place_of(struct scripts *scripts, struct script *script, uint32_t position) {
    struct place place = generated_place(script, position);
    struct original_place original = original_of(script, place);
    if (original.file)
        return (struct place){unit_of_original(scripts, original.file), original.line + 1,
                              original.column + 1};
    return (struct place){unit_of_script(scripts, script), place.line + 1, place.column + 1};
}

/* Takes ":LINE:COLUMN" off the end. */
static bool take_place(struct trace_text *text, struct place *place) {
    const char *second = memrchr(text->data, ':', text->size);
    const char *first = second ? memrchr(text->data, ':', (size_t)(second - text->data)) : NULL;
    uint64_t line = 0;
    uint64_t column = 0;
    if (!first || !match(text_after(*text, (size_t)(first - text->data)), ":%u:%u", &line, &column))
        return false;
    text->size = (size_t)(first - text->data);
    *place = (struct place){NULL, (uint32_t)line, (uint32_t)column};
    return true;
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
                                         struct place place, struct trace_optional id) {
    struct trace_method method = {
        .unit = trace_text_of(place.unit), .id = id, .name = name, .line = place.line};
    method.name.size = MIN(name.size, TRACE_MAX_NAME);
    return output_define_in(scripts->output, &scripts->output->catalog,
                            &(struct trace_event){.kind = TRACE_METHOD, .method = method});
}

static const char *unit_without_text(struct scripts *scripts, struct trace_text logged) {
    g_autofree char *path = path_of_script(logged);
    return define_unit(scripts, path, trace_text_of(""));
}

/* A function starts just after its name, which a minifier's map gives back. */
static struct trace_text readable_name(const struct function *function, struct trace_text name) {
    if (name.size == 0)
        return trace_text_of(function->script && function->start == 0 ? "(top level)"
                                                                      : "(anonymous)");
    if (!function->script || name.size > function->start)
        return name;
    struct place before = generated_place(function->script, function->start - (uint32_t)name.size);
    const char *original = original_of(function->script, before).name;
    return original ? trace_text_of(original) : name;
}

/* Its id is its column, which tells apart functions of one name on one line. */
const struct trace_entry *function_method(struct scripts *scripts, struct function *function) {
    if (function->own)
        return function->own;
    struct trace_text both = {function->logged, strlen(function->logged)};
    struct place place = {"(WebAssembly)", 0, 0};
    struct trace_text name = both;
    if (take_place(&both, &place)) {
        name.size = find_end_of_name(both, function->script);
        if (function->script)
            place = place_of(scripts, function->script, function->start);
        else
            place.unit =
                unit_without_text(scripts, text_after(both, MIN(name.size + 1, both.size)));
    }
    struct trace_optional id = {place.column, place.column > 0};
    return function->own = define_method(scripts, readable_name(function, name), place, id);
}

static struct trace_entry *define_site(struct scripts *scripts, uint32_t method,
                                       struct place place) {
    struct trace_site site = {.method = method, .line = place.line, .column = place.column};
    return output_define_in(scripts->output, &scripts->output->catalog,
                            &(struct trace_event){.kind = TRACE_SITE, .site = site});
}

/* A bundle's function may hold code from several files. It has a method in each. */
static struct trace_entry *new_site(struct scripts *scripts, struct function *function,
                                    uint32_t position) {
    const struct trace_event *own = &function_method(scripts, function)->event;
    if (!function->script || position == NO_POSITION)
        return define_site(scripts, own->ref, (struct place){0});
    struct place place = place_of(scripts, function->script, position);
    if (!own->method.unit.data || text_is(own->method.unit, place.unit))
        return define_site(scripts, own->ref, place);
    struct trace_entry *part = define_method(scripts, own->method.name,
                                             (struct place){.unit = place.unit}, own->method.id);
    return define_site(scripts, part->event.ref, place);
}

struct trace_entry *function_site(struct scripts *scripts, struct function *function,
                                  uint32_t position) {
    gpointer key = number_key((uint64_t)function->number << 32 | position);
    struct trace_entry *site = g_hash_table_lookup(scripts->sites, key);
    if (!site)
        g_hash_table_insert(scripts->sites, key, site = new_site(scripts, function, position));
    return site;
}

struct trace_entry *site_at_place(struct scripts *scripts, struct trace_text logged) {
    struct place place = {0};
    if (!take_place(&logged, &place))
        return define_site(scripts, 0, place);
    struct trace_entry *method = define_method(
        scripts, trace_text_of("(not named in the log)"),
        (struct place){.unit = unit_without_text(scripts, logged)}, (struct trace_optional){0});
    return define_site(scripts, method->event.ref, place);
}
